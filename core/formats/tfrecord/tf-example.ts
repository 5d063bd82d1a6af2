// One Example or SequenceExample as values, and its protocol buffer. core/native/records parses them.
import { asBuffer } from '../bytes/byte-source.ts';

/** Null is a feature without a kind, which differs from an empty list and from an absent feature. */
export type FeatureValues = Float32Array | BigInt64Array | Buffer[] | null;

export interface Example {
  features: Map<string, FeatureValues>;
  /** A SequenceExample's feature lists, each with a feature for every step. */
  lists?: Map<string, FeatureValues[]>;
}

/** Numbers are written as one packed run: TensorFlow's batch parser misreads a mixture. */
export function encodeExample({ features, lists }: Example): Buffer {
  const entry = (name: string, value: Uint8Array[]): Uint8Array[] =>
    field(1, [...field(1, [Buffer.from(name)]), ...field(2, value)]);
  const context = [...features].flatMap(([name, values]) => entry(name, feature(values)));
  const steps = [...(lists ?? [])].flatMap(([name, list]) =>
    entry(
      name,
      list.flatMap((values) => field(1, feature(values))),
    ),
  );
  return Buffer.concat([...field(1, context), ...(lists?.size ? field(2, steps) : [])]);
}

function feature(values: FeatureValues): Uint8Array[] {
  if (values === null) return [];
  if (Array.isArray(values)) {
    return field(
      1,
      values.flatMap((bytes) => field(1, [bytes])),
    );
  }
  const packed = values instanceof Float32Array ? asBuffer(values) : varints(values);
  return field(values instanceof Float32Array ? 2 : 3, values.length > 0 ? field(1, [packed]) : []);
}

/** A length-delimited field. */
function field(number: number, parts: Uint8Array[]): Uint8Array[] {
  const prefix = [number * 8 + 2];
  let length = parts.reduce((sum, part) => sum + part.length, 0);
  for (; length >= 0x80; length = Math.floor(length / 0x80)) prefix.push(0x80 + (length % 0x80));
  return [Buffer.from([...prefix, length]), ...parts];
}

/** Negative numbers take ten bytes of two's complement. */
function varints(values: BigInt64Array): Uint8Array {
  const words = new Uint32Array(values.buffer, values.byteOffset, values.length * 2);
  const bytes = Buffer.allocUnsafe(values.length * 10);
  let end = 0;
  for (let index = 0; index < words.length; index += 2) {
    let low = words[index];
    let high = words[index + 1];
    for (; high > 0 || low >= 0x80; low = ((low >>> 7) | (high << 25)) >>> 0, high >>>= 7) bytes[end++] = low | 0x80;
    bytes[end++] = low;
  }
  return bytes.subarray(0, end);
}
