// Labels and their weights. A table's weights are the column WEIGHTS, with a value for each task.
import { BoxwoodError } from '../../../base/errors.ts';
import type { Random } from '../../../base/random.ts';
import { someOf } from '../../../base/wording.ts';
import { fixedColumn, gatherRows, type Column, type ColumnBatch } from '../../../data/tfrecords/column-batch.ts';
import type { Preprocess } from './settings.ts';

/** No feature can have this name, since names are valid UTF-8. */
export const WEIGHTS = '\ud800weights';

/** A label, and the shares of its positives and negatives that the files still hold. */
export interface Task {
  label: string;
  positiveRate: number;
  negativeRate: number;
}

export function requireColumn(table: ColumnBatch, name: string): Column {
  const column = table.get(name);
  if (column) return column;
  const known = someOf(
    [...table.keys()].filter((key) => key !== WEIGHTS),
    20,
  );
  throw new BoxwoodError('missing-field', `this feature is not read; those that are: ${known}`, { field: name });
}

/** A feature with one number in each row. */
export function scalars(table: ColumnBatch, name: string): Float32Array | BigInt64Array {
  const { length, values } = requireColumn(table, name);
  if (length === 1 && !Array.isArray(values)) return values;
  throw new BoxwoodError('shape-mismatch', 'this feature must be one number in each record', { field: name });
}

export function weightsOf(table: ColumnBatch): Float32Array {
  return requireColumn(table, WEIGHTS).values as Float32Array;
}

/** Clears each label whose impression or engagement came too long after serving. */
export function rectifyLabels(table: ColumnBatch, settings: NonNullable<Preprocess['rectify_labels']>): void {
  const window = Math.floor(settings.label_rectification_window_in_hours * 3600_000);
  const served = scalars(table, settings.served_timestamp_field);
  const impressed = scalars(table, settings.impressed_timestamp_field);
  for (const [label, field] of Object.entries(settings.label_to_engaged_timestamp_field)) {
    const [values, engaged] = [scalars(table, label), scalars(table, field)];
    for (let row = 0; row < values.length; row++) {
      const latest = Math.max(Number(impressed[row]), Number(engaged[row]));
      if (!(values[row] > 0 && latest - Number(served[row]) < window))
        values[row] = values instanceof Float32Array ? 0 : 0n;
    }
  }
}

export function addWeights(table: ColumnBatch, rows: number, tasks: Task[]): void {
  const weights = new Float32Array(rows * tasks.length).fill(1);
  tasks.forEach(({ label, positiveRate, negativeRate }, task) => {
    const values = scalars(table, label);
    for (let row = 0; row < rows && (positiveRate < 1 || negativeRate < 1); row++) {
      weights[row * tasks.length + task] =
        Number(values[row]) / positiveRate + (1 - Number(values[row])) / negativeRate;
    }
  });
  table.set(WEIGHTS, fixedColumn(weights, rows, tasks.length));
}

/** A row is positive if any of the labels is 1. */
function positiveTest(table: ColumnBatch, labels: string[]): (row: number) => boolean {
  const columns = labels.map((label) => scalars(table, label));
  return (row) => columns.some((values) => Number(values[row]) === 1);
}

function scaleRow(table: ColumnBatch, row: number, factor: number): void {
  const [{ length }, weights] = [requireColumn(table, WEIGHTS), weightsOf(table)];
  for (let index = row * length; index < (row + 1) * length; index++) weights[index] *= factor;
}

/** Keeps each row with its class's probability, and divides its weights by that, so that weighted totals stay unbiased. */
export function thinOut(
  table: ColumnBatch,
  rows: number[],
  keep: { labels: string[]; positives: number; negatives: number },
  random: Random,
): number[] {
  if (keep.positives === 1 && keep.negatives === 1) return rows;
  const isPositive = positiveTest(table, keep.labels);
  return rows.filter((row) => {
    const share = isPositive(row) ? keep.positives : keep.negatives;
    scaleRow(table, row, 1 / share);
    return random.fraction() < share;
  });
}

/** Keeps `kept` of a batch's rows: the positives, then the first negatives, which take over the weight of the rest. */
export function downsampleNegatives(
  table: ColumnBatch,
  rows: number,
  kept: number,
  labels: string[],
): { table: ColumnBatch; isBiased: boolean } {
  const isPositive = positiveTest(table, labels);
  const all = Array.from({ length: rows }, (_, row) => row);
  const [positives, negatives] = [all.filter(isPositive), all.filter((row) => !isPositive(row))];
  const result = gatherRows([...positives, ...negatives].slice(0, kept).map((row) => ({ table, row })));
  for (let row = positives.length; row < kept; row++)
    scaleRow(result, row, negatives.length / (kept - positives.length));
  return { table: result, isBiased: positives.length >= kept && kept < rows };
}

export interface LabelTotals {
  label: string;
  positives: number;
  negatives: number;
  weightedPositives: number;
  weightedNegatives: number;
}

export function emptyTotals(tasks: Task[]): LabelTotals[] {
  return tasks.map(({ label }) => ({ label, positives: 0, negatives: 0, weightedPositives: 0, weightedNegatives: 0 }));
}

export function addToTotals(totals: LabelTotals[], table: ColumnBatch, rows: Iterable<number>): void {
  const weights = weightsOf(table);
  const columns = totals.map(({ label }) => scalars(table, label));
  for (const row of rows) {
    totals.forEach((total, task) => {
      const isPositive = Number(columns[task][row]) === 1;
      total[isPositive ? 'positives' : 'negatives']++;
      total[isPositive ? 'weightedPositives' : 'weightedNegatives'] += weights[row * totals.length + task];
    });
  }
}
