// What `tf.io.serialize_tensor` makes: a TensorProto with a type, a shape and the values as bytes.
import { BoxwoodError } from '../../base/errors.ts';
import { byteLengthOf, elementCount, ndarray, type Dtype, type NdArray } from '../arrays/ndarray.ts';

/** By TensorFlow's DataType number. */
const TYPES: Record<number, Dtype | undefined> = {
  1: 'float32',
  2: 'float64',
  3: 'int32',
  4: 'uint8',
  5: 'int16',
  6: 'int8',
  9: 'int64',
  19: 'float16',
};
const FIELD = { type: 1, shape: 2, content: 4, floatValues: 5, doubleValues: 6 };

type Field = [number: number, value: number | Buffer];

/** Undefined unless the bytes are a message of varints and length-delimited fields, to the last one. */
function fieldsOf(bytes: Buffer): Field[] | undefined {
  const fields: Field[] = [];
  let at = 0;
  const varint = (): number => {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      value += (bytes[at] & 127) * scale;
      if (bytes[at++] < 128) return value;
    }
    return NaN;
  };
  while (at < bytes.length) {
    const tag = varint();
    const value = varint();
    if (tag % 8 === 0 && value >= 0) fields.push([tag >> 3, value]);
    else if (tag % 8 === 2 && at + value <= bytes.length) fields.push([tag >> 3, bytes.subarray(at, (at += value))]);
    else return undefined;
  }
  return fields;
}

/** Flat. Undefined for bytes that are no TensorProto. */
export function decodeTensorProto(bytes: Buffer): NdArray | undefined {
  if (bytes[0] !== FIELD.type << 3 || bytes[2] !== ((FIELD.shape << 3) | 2)) return undefined;
  const fields = new Map(fieldsOf(bytes));
  const type = fields.get(FIELD.type);
  const axes = fields.get(FIELD.shape);
  if (typeof type !== 'number' || typeof axes !== 'object') return undefined;
  const shape = fieldsOf(axes)?.map(([, axis]) =>
    typeof axis === 'object' ? Number(new Map(fieldsOf(axis)).get(1) ?? 0) : NaN,
  );
  if (!shape?.every(Number.isInteger)) return undefined;
  const dtype = TYPES[type];
  const content = fields.get(FIELD.content) ?? fields.get(FIELD.floatValues) ?? fields.get(FIELD.doubleValues);
  if (dtype && typeof content === 'object' && content.length === byteLengthOf(dtype, shape))
    return ndarray(dtype, [elementCount(shape)], Uint8Array.from(content));
  const what = `${dtype ?? `type ${type}`} [${shape.join(', ')}]`;
  throw new BoxwoodError('unsupported-format', `it is a serialised tensor of ${what} whose values cannot be read`);
}
