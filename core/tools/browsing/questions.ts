// What an index can be asked, and the id or vector that a question comes to.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { scaleBox, UNIT_SIZE } from '../../compute/detectors/boxes.ts';
import { modalitiesOf, type Modality } from '../../compute/models/embedder.ts';
import { splitRegionId } from '../../data/images/region-id.ts';
import { readPhoto } from '../../data/indexes/detect-query.ts';
import { SampleVectors } from '../../data/indexes/sample-vectors.ts';
import { embedFor } from '../../data/indexes/search.ts';
import { cachedIndex, type VectorIndex } from '../../data/indexes/vector-index.ts';
import { integerId } from '../../storage/ids.ts';
import { browse } from './browsed-dataset.ts';
import type { ImageSource } from './image-cards.ts';
import type { Corners } from './photo-shape.ts';

/** An id, a sample, a text or a photo. */
export interface Question {
  /** `key#row` is a region in any index of an image DB. Among regions, an image's key stands for its first. */
  id?: string;
  /** The image DB that holds that region, if the index is of another variant. */
  of?: ImageSource;
  /** Its first photo, region or text that the index holds. */
  sample?: string;
  text?: string;
  /** A photo's file. */
  image?: string;
  /** A part of it, as `--box` takes it. */
  box?: string;
}

/** What the index's model turns into a query. It downloads nothing. */
export function readableBy(index: string): Modality[] {
  const model = cachedIndex(index).provenance?.options.model;
  return !model ? [] : model.regions ? ['image'] : modalitiesOf(model.name);
}

/** Of the indexes whose ids mean the same as the question's. `dim` is given where only that suggests that they do. */
export function canAnswer(input: Question & { index: string; dataset?: string; dim?: number }): boolean {
  const { text, image, dim } = input;
  try {
    if ((text ?? image) !== undefined) return readableBy(input.index).includes(text === undefined ? 'image' : 'text');
    const index = cachedIndex(input.index);
    const id = idAskedFor(index, input);
    const isWhole = index.provenance?.options.pool === 'mean' || input.of;
    return (dim ?? index.header.dim) === index.header.dim && (Boolean(isWhole) || mayHold(index, id));
  } catch (error) {
    // An index that is gone or damaged says so on its own page.
    if (error instanceof BoxwoodError) return false;
    throw error;
  }
}

/** An id that the index does not have may be a sample's. */
export function idAskedFor(index: VectorIndex, { id, sample, dataset }: Question & { dataset?: string }): string {
  const pool = index.provenance?.options.pool;
  const whole = (key: string): string => (pool === 'regions' ? `${key}#0` : key);
  const own = id !== undefined && splitRegionId(id).row === undefined ? whole(id) : id;
  if (own !== undefined && (dataset === undefined || mayHold(index, own))) return own;
  const name = sample ?? id;
  if (dataset === undefined || name === undefined) throw new BoxwoodError('usage', 'There is nothing to search with');
  return browse(dataset, ({ dataset: open }) => {
    if (own !== undefined && open.rowOf(name) === undefined) return own;
    const ids = new SampleVectors(open, index).idsOf(name).map(whole);
    const held = ids.find((each) => mayHold(index, each));
    if (held === undefined)
      throw new BoxwoodError('unknown-key', 'the index has nothing of this sample', { key: name });
    return held;
  });
}

/** Only loading the index would tell which integers it holds. */
function mayHold({ idTable }: VectorIndex, id: string): boolean {
  return (idTable ? idTable.labelOf(id) : integerId(id)) !== undefined;
}

export interface ReadQuestion {
  vector: Float32Array;
  /** The part of the photo that it stands for, in shares of the sides. */
  box?: Corners;
}

/** It may load a model and run a detector, which block the engine for seconds. */
export async function readQuestion(
  { index, text, image, box: asked }: Question & { index: string },
  context: Context,
): Promise<ReadQuestion> {
  const { vector, box } = await embedFor({ text, image, box: asked }, cachedIndex(index), context);
  return { vector, box: box && scaleBox(box, await readPhoto(image as string), UNIT_SIZE) };
}
