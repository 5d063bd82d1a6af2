// What can be said about one text's record alone. This runs on worker threads.
import { readLz4Frame } from '../formats/lz4-frame.ts';
import { readMsgpackAsJson } from '../formats/python-msgpack.ts';
import { imageKey } from '../images/image-names.ts';
import { defineTask } from '../parallel/tasks.ts';
import type { TextRecord } from '../text/text-db.ts';
import { examineEach, type Report } from './scan-records.ts';

/** Referring expressions train on ground-truth boxes, and are evaluated on those or on detected ones. */
export const [GROUND_TRUTH_PREFIX, DETECTED_PREFIX] = ['visual_grounding_coco_gt', 'visual_grounding_det_coco'];

export interface Vocabulary {
  size: number;
  cls: number;
  sep: number;
}

export interface TextFacts {
  length: number;
  /** As txt2img.json should have them. Absent if the record names none. */
  images?: string | string[];
  isReferring?: boolean;
}

export const examineTexts = defineTask(
  import.meta.url,
  'examineTexts',
  ({ path, vocabulary }: { path: string; vocabulary?: Vocabulary }) =>
    examineEach(path, (value, report) => examineText(value, vocabulary, report)),
);

/** A referring expression may name its image by number alone. */
export function imagesOfRecord({ img_fname, ann_id, image_id }: TextRecord): string | string[] | undefined {
  if (typeof img_fname === 'string') return img_fname;
  if (Array.isArray(img_fname) && img_fname.length > 0) return img_fname.map(String);
  return ann_id !== undefined && typeof image_id === 'number' ? imageKey(GROUND_TRUTH_PREFIX, image_id) : undefined;
}

function examineText(value: Buffer, vocabulary: Vocabulary | undefined, report: Report): TextFacts | undefined {
  const record = readMsgpackAsJson(readLz4Frame(value)) as TextRecord | null;
  if (!record || !Array.isArray(record.input_ids)) {
    report('missing-field', 'it has no list "input_ids"');
    return undefined;
  }
  const tokens = record.input_ids;
  const size = vocabulary?.size ?? Infinity;
  const stray = tokens.findIndex((token) => !Number.isInteger(token) || token < 0 || token >= size);
  if (stray >= 0) {
    const limit = vocabulary ? `, and the vocabulary has ${size}` : '';
    report('token-out-of-range', `token ${stray} is ${JSON.stringify(tokens[stray])}${limit}`);
  }
  if (tokens.length === 0) report('empty-text', '"input_ids" is empty');
  else if (tokens[0] === vocabulary?.cls && tokens.at(-1) === vocabulary.sep) {
    report('special-tokens', `it starts with ${vocabulary.cls} and ends with ${vocabulary.sep}`);
  }
  const facts: TextFacts = { length: tokens.length, images: imagesOfRecord(record) };
  if (!facts.images) report('missing-field', 'it has no "img_fname"');
  if ('ann_id' in record && 'ref_id' in record) facts.isReferring = true;
  return facts;
}
