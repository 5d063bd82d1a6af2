import type { Place } from '../../base/errors.ts';
import { examplesOf, listName } from '../../formats/tfrecord/examples.ts';
import { readTfRecords, type TfRecordReading } from '../../formats/tfrecord/read-records.ts';
import type { Example, FeatureValues } from '../../formats/tfrecord/tf-example.ts';
import { columnBatchOf, valuesAt } from './column-batch.ts';
import type { FeatureSpec } from './schema.ts';

export interface PlacedExample extends Example {
  place: Required<Pick<Place, 'path' | 'row' | 'offset'>>;
}

/** The sound records of some files, a chunk at a time. With a schema they have its features, defaults filled in, and no others. */
export async function* readExamples(
  files: string[],
  specs: FeatureSpec[] | undefined,
  reading: TfRecordReading,
): AsyncGenerator<PlacedExample[]> {
  for (const path of files) {
    for await (const chunk of readTfRecords(path, reading)) {
      const examples = examplesOf(chunk);
      if (!specs) {
        yield chunk.goodRows.map((row) => ({ ...examples[row], place: chunk.placeOf(row) }));
        continue;
      }
      const { table, goodRows } = columnBatchOf(chunk, specs, reading.bad);
      const plain = [...table].filter(([name]) => !name.endsWith(listName('')));
      yield goodRows.map((row) => ({
        features: new Map(plain.map(([name, column]) => [name, valuesAt(column, row)])),
        lists: new Map([...(examples[row].lists ?? [])].filter(([name]) => table.has(listName(name)))),
        place: chunk.placeOf(row),
      }));
    }
  }
}

/** A feature, or the steps of a feature list (`name[]`) joined. Null if it is absent. */
export function featureOf({ features, lists }: Example, name: string): FeatureValues {
  const steps = name.endsWith(listName(''))
    ? lists?.get(name.slice(0, -2))?.filter((step) => step !== null)
    : undefined;
  if (!steps?.length) return features.get(name) ?? null;
  const [first] = steps;
  const joined = steps.filter((step) => step.constructor === first.constructor).flatMap((step): unknown[] => [...step]);
  if (Array.isArray(first)) return joined as Buffer[];
  return first instanceof Float32Array ? Float32Array.from(joined as number[]) : BigInt64Array.from(joined as bigint[]);
}

export function featureNames({ features, lists }: Example): string[] {
  return [...features.keys(), ...[...(lists?.keys() ?? [])].map(listName)];
}
