// What can be said about one text's record alone. This runs on worker threads.
import { defineTask } from '../../base/threads/tasks.ts';
import { imageKey } from '../../data/images/image-names.ts';
import type { TextRecord } from '../../data/text/text-db.ts';
import { readLz4Frame } from '../../formats/bytes/lz4-frame.ts';
import { readMsgpackAsJson } from '../../formats/python/python-msgpack.ts';
import { examineForTask } from './examine-target.ts';
import { examineEach, type Report } from './scan-records.ts';
import type { TaskName } from './tasks.ts';

/** Referring expressions train on ground-truth boxes, and are evaluated on those or on detected ones. */
export const GROUND_TRUTH_PREFIX = 'visual_grounding_coco_gt';
export const DETECTED_PREFIX = 'visual_grounding_det_coco';

export interface Vocabulary {
  size: number;
  cls: number;
  sep: number;
  unk?: number;
  /** Trainers differ in the field from which they read the vocabulary's name. */
  names: { bert?: string; toker?: string };
}

export interface TextFacts {
  length: number;
  /** As txt2img.json should have them. Absent if the record names none. */
  images?: string | string[];
  isReferring?: boolean;
  /** What a referring expression points at: `image_id` and `ann_id`. */
  referent?: { image: number; object: unknown };
  /** How many tokens are UNK, if any is. */
  unknown?: number;
}

export const examineTexts = defineTask(
  import.meta.url,
  'examineTexts',
  ({ path, vocabulary, task }: { path: string; vocabulary?: Vocabulary; task?: TaskName }) =>
    examineEach(path, (value, report) => examineText(value, vocabulary, task, report)),
);

/** A referring expression may name its image by number alone. */
export function imagesOfRecord({ img_fname, ann_id, image_id }: TextRecord): string | string[] | undefined {
  if (typeof img_fname === 'string') return img_fname;
  if (Array.isArray(img_fname) && img_fname.length > 0) return img_fname.map(String);
  return ann_id !== undefined && typeof image_id === 'number' ? imageKey(GROUND_TRUTH_PREFIX, image_id) : undefined;
}

function examineText(
  value: Buffer,
  vocabulary: Vocabulary | undefined,
  task: TaskName | undefined,
  report: Report,
): TextFacts | undefined {
  const packed = readLz4Frame(value);
  const record = readMsgpackAsJson(packed) as TextRecord | null;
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
  if ('ann_id' in record && typeof record.image_id === 'number') {
    facts.referent = { image: record.image_id, object: record.ann_id };
  }
  const unknown = tokens.reduce((count, token) => count + Number(token === vocabulary?.unk), 0);
  if (unknown > 0) facts.unknown = unknown;
  if (task) examineForTask(record, packed, task, report);
  return facts;
}
