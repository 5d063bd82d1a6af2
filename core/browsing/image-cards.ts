import { toBoxwoodError } from '../base/errors.ts';
import { formatArrayType } from '../base/wording.ts';
import { toFloat32 } from '../formats/array-values.ts';
import { requireField } from '../images/record.ts';
import type { TextDb } from '../text/text-db.ts';
import { imageDbs, photosIn, textDbs } from './open-datasets.ts';
import { pageOf, type Page, type PageRange } from './page.ts';

/** An image DB, and where its pictures and words are. */
export interface ImageSource {
  path: string;
  photos?: string;
  /** Text DBs that may hold captions of its images. */
  texts: string[];
}

/** What the window draws of one image. */
export interface ImageCard {
  key: string;
  photo?: string;
  /** x1, y1, x2 and y2 of each box that the trainer gets, as shares of the width and height. */
  boxesNorm: Float32Array;
  confidences?: Float32Array;
  /** The first few, of `captionCount`. */
  captions: string[];
  captionCount: number;
  /** A bad record spoils its own card only. */
  error?: string;
}

export interface ImageDetail extends ImageCard {
  /** Each array's name and type. */
  arrays: [string, string][];
}

const CAPTIONS_IN_DETAIL = 50;

export function imagePage(source: ImageSource, range: PageRange): Page<ImageCard> {
  const keys = imageDbs.get(source.path).keys();
  const cardOf = cardReader(source, 1);
  return pageOf(keys.length, range, (index) => cardOf(keys[index]));
}

export function imageCards(source: ImageSource, keys: string[]): ImageCard[] {
  return keys.map(cardReader(source, 1));
}

export function imageDetail(source: ImageSource, key: string): ImageDetail {
  const record = imageDbs.get(source.path).read(key);
  const arrays = Array.from(record, ([name, array]): [string, string] => [name, formatArrayType(array)]);
  return { ...cardReader(source, CAPTIONS_IN_DETAIL)(key), arrays };
}

function cardReader({ path, photos, texts }: ImageSource, captionsShown: number): (key: string) => ImageCard {
  const db = imageDbs.get(path);
  const folder = photosIn(photos);
  return (key) => {
    const card = { key, photo: folder?.find(key), ...captionsOf(key, texts, captionsShown) };
    try {
      const record = db.read(key, ['norm_bb', 'conf']);
      const boxes = requireField(record, 'norm_bb');
      const boxesNorm = toFloat32(boxes).filter((_, index) => index % boxes.shape[1] < 4);
      const conf = record.get('conf');
      return { ...card, boxesNorm, confidences: conf && toFloat32(conf).slice() };
    } catch (error) {
      return { ...card, boxesNorm: new Float32Array(), error: toBoxwoodError(error).reason };
    }
  };
}

function captionsOf(key: string, texts: string[], shown: number): Pick<ImageCard, 'captions' | 'captionCount'> {
  const captions: string[] = [];
  let captionCount = 0;
  for (const path of texts) {
    try {
      const db = textDbs.get(path);
      const ids = db.textsOf(key);
      captions.push(...ids.slice(0, shown - captions.length).map((id) => displayText(db, id)));
      captionCount += ids.length;
    } catch {
      // A text DB that has moved or broken says so in its own view, and must not hide the images.
    }
  }
  return { captions, captionCount };
}

/** A record's text, or its token ids where the text cannot be had. */
export function displayText(db: TextDb, id: string): string {
  const record = db.read(id);
  return db.textOf(record) ?? `[${record.input_ids.join(', ')}]`;
}
