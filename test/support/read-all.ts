import { BadItems } from '../../core/base/bad-items.ts';
import { typeOfValues } from '../../core/data/tfrecords/column-batch.ts';
import { asBuffer } from '../../core/formats/bytes/byte-source.ts';
import { examplesOf } from '../../core/formats/tfrecord/examples.ts';
import { readTfRecords } from '../../core/formats/tfrecord/read-records.ts';

export async function readExamples(path, bad = new BadItems(false)) {
  const examples = [];
  for await (const chunk of readTfRecords(path, { bad, signal: new AbortController().signal })) {
    const all = examplesOf(chunk);
    for (const row of chunk.goodRows) examples.push(all[row]);
  }
  return examples;
}

function spell(values) {
  if (values === null) return 'none';
  const hex = Array.isArray(values)
    ? values.map((bytes) => `${bytes.toString('hex')},`).join('')
    : asBuffer(values).toString('hex');
  return `${typeOfValues(values)}:${hex}`;
}

/** The same line as test/interop/tf_records.py makes. */
export function lineOf({ features, lists = new Map() }) {
  const parts = [...features].map(([name, values]) => `${name}=${spell(values)}`);
  return [...parts, ...[...lists].map(([name, steps]) => `${name}[]=${steps.map(spell).join('|')}`)].sort().join(' ');
}
