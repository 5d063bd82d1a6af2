// The texts' own `target` fields as one tensor, with a row for each text.
import { BoxwoodError } from '../../base/errors.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';

/** Named by the user, since one batch cannot tell: its scores may all be whole numbers. */
export const TARGET_KINDS = ['class', 'number', 'answers'] as const;

export interface TargetChoice {
  targets?: (typeof TARGET_KINDS)[number];
  numAnswers?: number;
}

export interface Target {
  value: unknown;
  place: { path: string; key: string };
}

export function checkTargetChoice({ targets, numAnswers }: TargetChoice): void {
  if ((targets === 'answers') !== (numAnswers !== undefined)) {
    throw new BoxwoodError('usage', '--targets answers and --num-answers go together');
  }
}

export function collateTargets(items: Target[], { targets, numAnswers = 0 }: TargetChoice): NdArray {
  const refuse = ({ value, place }: Target, wanted: string): never => {
    throw new BoxwoodError('bad-value', `its target is ${JSON.stringify(value) ?? 'absent'}, not ${wanted}`, place);
  };
  if (targets === 'class') {
    const classOf = (item: Target): bigint =>
      isWhole(item.value) ? BigInt(item.value) : refuse(item, 'a whole number');
    return ndarray('int64', [items.length], BigInt64Array.from(items, classOf));
  }
  if (targets === 'number') {
    const numberOf = (item: Target): number => (isNumber(item.value) ? item.value : refuse(item, 'a number'));
    return ndarray('float32', [items.length], Float32Array.from(items, numberOf));
  }
  const values = new Float32Array(items.length * numAnswers);
  for (const [row, item] of items.entries()) {
    const { labels, scores } = (item.value ?? {}) as Record<string, unknown>;
    const isLabel = (label: unknown): label is number => isWhole(label) && label >= 0 && label < numAnswers;
    const areLists = Array.isArray(labels) && Array.isArray(scores) && labels.length === scores.length;
    if (!areLists || !labels.every(isLabel) || !scores.every(isNumber)) {
      return refuse(item, `labels below ${numAnswers} with scores`);
    }
    labels.forEach((label, place) => (values[row * numAnswers + label] = scores[place]));
  }
  return ndarray('float32', [items.length, numAnswers], values);
}

function isNumber(value: unknown): value is number {
  return typeof value === 'number';
}

function isWhole(value: unknown): value is number {
  return Number.isSafeInteger(value);
}
