import { BoxwoodError } from '../../../base/errors.ts';
import { featureNames, featureOf, type PlacedExample } from '../../../data/tfrecords/checked-examples.ts';
import { RowBlocks } from '../../../data/vectors/sources/rows.ts';
import type { AnnotatedBlock, Reading, VectorSource } from '../../../data/vectors/sources/source.ts';
import type { TfRecordReading } from '../../../formats/tfrecord/read-records.ts';
import type { ByteFeatures } from './byte-features.ts';
import { chooseField, idIn, missingField, numbersIn, USUAL_IDS } from './fields.ts';

/** One feature of each record as a vector. The first record shows which feature, and how long it is. */
export function vectorSourceOf(
  first: PlacedExample,
  read: (bad: Reading['bad'], onEnd: TfRecordReading['onEnd']) => AsyncIterable<PlacedExample[]>,
  mapping: { featuresField?: string; idField?: string; bytes: ByteFeatures },
): VectorSource {
  const { bytes } = mapping;
  const lists = featureNames(first).filter(
    (name) => featureOf(first, name) instanceof Float32Array && Number(featureOf(first, name)?.length) > 1,
  );
  const field = mapping.featuresField ?? (lists.length === 1 ? lists[0] : undefined);
  if (!field) throw missingField(first, 'the vector', '--features-field');
  const idField = chooseField(first, mapping.idField, USUAL_IDS);
  const sample = numbersIn(first, field, bytes);
  bytes.requireTypeUsed();
  const [dim, hasIds] = [sample.shape[0], idField !== undefined];
  const dtype = sample.dtype === 'float64' ? 'float64' : 'float32';

  async function* blocks({ bad }: Reading): AsyncGenerator<AnnotatedBlock> {
    const collected = new RowBlocks(dtype, dim);
    let rows = 0;
    let fileStart = 0;
    let cutShort: string | undefined;
    const onEnd: TfRecordReading['onEnd'] = (path, count) => {
      if (count === undefined) cutShort ??= path;
      else fileStart += count;
    };
    // A record that was skipped keeps its number.
    function* gapsUpTo(row: number): Generator<AnnotatedBlock> {
      for (; !hasIds && rows < row; rows++) {
        collected.addGap(false);
        if (collected.isFull) yield* collected.take();
      }
    }
    for await (const examples of read(bad, onEnd)) {
      if (cutShort && !hasIds) throw unknownNumbers(cutShort);
      for (const example of examples) {
        yield* gapsUpTo(fileStart + example.place.row);
        bad.attempt({ ...example.place, field }, () => {
          const vector = numbersIn(example, field as string, bytes);
          if (vector.shape[0] !== dim) {
            const reason = `it has ${vector.shape[0]} values, but the first record has ${dim}`;
            throw new BoxwoodError('dimension-mismatch', reason);
          }
          collected.add(vector, idField && idIn(example, idField));
          rows++;
        });
        if (collected.isFull) yield* collected.take();
      }
    }
    yield* gapsUpTo(fileStart);
    yield* collected.take();
  }
  const unread = featureNames(first).filter((name) => name !== field && name !== idField);
  return { path: first.place.path, format: 'tfrecord', dim, dtype, hasIds, unread, blocks };
}

function unknownNumbers(path: string): BoxwoodError {
  const reason = 'its end cannot be read, so the rows of later files cannot be numbered';
  return new BoxwoodError('corrupt', reason, { path }, { hint: 'Name their ids with --id-field, or leave it out.' });
}
