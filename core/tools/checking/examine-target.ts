// Whether a text's record has what one task's loader reads. This runs on worker threads.
import type { TextRecord } from '../../data/text/text-db.ts';
import type { Report } from './scan-records.ts';
import { needsOf, type TaskName } from './tasks.ts';

const SCORES_KEY = Buffer.from('\xa6scores', 'latin1');
const FLOAT32_TAG = 0xca;
const FLOAT64_TAG = 0xcb;
const ARRAY16_TAG = 0xdc;

/** `packed` is the record's msgpack. */
export function examineForTask(record: TextRecord, packed: Buffer, task: TaskName, report: Report): void {
  const { img_fname: images, target } = record;
  if (task === 're') {
    const absent = ['image_id', 'ann_id', 'bbox'].find((name) => record[name] === undefined || record[name] === null);
    if (absent) report('bad-target', `it has no "${absent}"`);
    else if (typeof record.image_id !== 'number') report('bad-target', '"image_id" is not a number');
    return;
  }
  if (task === 'nlvr2' ? !Array.isArray(images) || images.length !== 2 : typeof images !== 'string') {
    const wanted = task === 'nlvr2' ? 'a list of two keys' : 'one key';
    report('wrong-image-count', `"img_fname" is ${shown(images)}, not ${wanted}`);
  }
  const { answers } = needsOf(task);
  if (task === 'nlvr2' && target !== 0 && target !== 1 && typeof target !== 'boolean') {
    report('bad-target', `"target" is ${shown(target)}, not 0 or 1`);
  }
  const fault = answers && answersFault(target, answers, packed);
  if (fault) report('bad-target', fault);
}

function answersFault(target: unknown, answers: number, packed: Buffer): string | undefined {
  const { labels, scores } = (target ?? {}) as { labels?: unknown; scores?: unknown };
  if (!Array.isArray(labels) || !Array.isArray(scores)) {
    return `"target" is ${shown(target)}, not lists of "labels" and "scores"`;
  }
  if (labels.length !== scores.length) return `it has ${labels.length} labels and ${scores.length} scores`;
  const label = labels.findIndex((value) => !Number.isInteger(value) || value < 0 || value >= answers);
  if (label >= 0) return `the label ${shown(labels[label])} is not one of 0 to ${answers - 1}`;
  const score = scores.findIndex((value) => typeof value !== 'number' || !(value >= 0 && value <= 1));
  if (score >= 0) return `the score ${shown(scores[score])} is not a number from 0 to 1`;
  const areIntegers = scores.length > 0 && scores.every(Number.isInteger) && !holdsFloatScore(packed, scores.length);
  return areIntegers ? 'the scores are stored as integers, and the loader needs floats' : undefined;
}

/** Once decoded, 1.0 and 1 are alike, so this looks at the bytes. The integers 0 and 1 take one byte each. */
function holdsFloatScore(packed: Buffer, count: number): boolean {
  const list = packed.indexOf(SCORES_KEY, packed.indexOf('\xa6target', 0, 'latin1')) + SCORES_KEY.length;
  const first = list + (packed[list] === ARRAY16_TAG ? 3 : 1);
  return packed.subarray(first, first + count).some((tag) => tag === FLOAT32_TAG || tag === FLOAT64_TAG);
}

function shown(value: unknown): string {
  return value === undefined ? 'missing' : JSON.stringify(value).slice(0, 80);
}
