import { toBoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { requireField, type ImageRecord } from '../../data/images/record.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { summarizeArray, type ArraySummary } from './array-summary.ts';
import { CLASS_FIELDS, classesOf } from './box-labels.ts';
import { fromSamplesOf } from './db-samples.ts';
import { imageDbs, photosIn, textDbs } from './open-databases.ts';
import { idsOfRows } from './sample-sets.ts';
import { displayText } from './text-rows.ts';

/** An image DB, and where its pictures and words are. */
export interface ImageSource {
  path: string;
  photos?: string;
  /** Text DBs that may hold captions of its images. */
  texts: string[];
  /** Its dataset, whose texts then serve as captions. */
  dataset?: string;
}

export interface Boxes {
  /** x1, y1, x2 and y2 of each box, as shares of the width and height. */
  boxesNorm: Float32Array;
  confidences?: Float32Array;
  /** Each box's line in the vocabulary of class names. */
  classes?: number[];
}

/** What the window draws of one image: the boxes that the trainer gets. */
export interface ImageCard extends Boxes {
  key: string;
  photo?: string;
  /** The first few, of `captionCount`. */
  captions: string[];
  captionCount: number;
  /** The ids of the dataset's samples that have its photo. */
  samples?: string[];
  /** A bad record spoils its own card only. */
  error?: string;
}

export interface ImageDetail extends ImageCard {
  arrays: ArraySummary[];
}

const CAPTIONS_IN_DETAIL = 50;

export function imageDetail(source: ImageSource, key: string): ImageDetail {
  const arrays = Array.from(imageDbs.get(source.path).read(key), ([name, array]) => summarizeArray(name, array));
  return { ...cardReader(source, CAPTIONS_IN_DETAIL)(key), arrays };
}

export function boxesOf(record: ImageRecord): Boxes {
  const [boxes, conf] = [requireField(record, 'norm_bb'), record.get('conf')];
  return {
    boxesNorm: toFloat32(boxes).filter((_, index) => index % boxes.shape[1] < 4),
    confidences: conf && toFloat32(conf).slice(),
    classes: classesOf(record),
  };
}

export function cardReader(
  { path, photos, texts, dataset }: ImageSource,
  captionsShown = 1,
): (key: string) => ImageCard {
  const db = imageDbs.get(path);
  const folder = photosIn(photos);
  return (key) => {
    const own = fromSamplesOf(dataset, { owner: db, path }, key, (open, rows) => captionsIn(open, rows, captionsShown));
    const captions = own?.captionCount ? own : { ...own, ...captionsOf(key, texts, captionsShown) };
    const card = { key, photo: folder?.find(key, db), ...captions };
    try {
      return { ...card, ...boxesOf(db.read(key, ['norm_bb', 'conf', ...CLASS_FIELDS])) };
    } catch (error) {
      return { ...card, boxesNorm: new Float32Array(), error: toBoxwoodError(error).reason };
    }
  };
}

function captionsIn(
  dataset: Dataset,
  rows: number[],
  shown: number,
): Pick<ImageCard, 'captions' | 'captionCount' | 'samples'> {
  const sql = 'SELECT text FROM json_each(?) CROSS JOIN texts ON sample = value ORDER BY sample, position';
  const all = dataset.rows<[string]>(sql, JSON.stringify(rows)).flat();
  return { captions: all.slice(0, shown), captionCount: all.length, samples: idsOfRows(dataset, rows) };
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
