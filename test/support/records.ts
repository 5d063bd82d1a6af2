import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { gzipSync } from 'node:zlib';
import { encodeExample } from '../../core/formats/tfrecord/tf-example.ts';
import { frameExample } from '../../core/formats/tfrecord/tfrecord.ts';

export const ints = (...values) => BigInt64Array.from(values, BigInt);
export const floats = (...values) => Float32Array.from(values);
export const texts = (...values) => values.map((value) => Buffer.from(value));

/** Each record is an object of features. */
export function recordBytes(records) {
  return Buffer.concat(
    records.flatMap((features) => frameExample(encodeExample({ features: new Map(Object.entries(features)) }))),
  );
}

/** Gzipped if the name ends in .gz. */
export function writeRecords(path, records) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, path.endsWith('.gz') ? gzipSync(recordBytes(records)) : recordBytes(records));
  return path;
}

export const numbered = (count, make, first = 0) => Array.from({ length: count }, (_, index) => make(first + index));
