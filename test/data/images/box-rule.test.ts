import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { countBoxes } from '../../../core/data/images/box-rule.ts';
import { cutRecord, UNCUT } from '../../../core/data/images/cut-record.ts';
import { decodeImageRecord, encodeImageRecord } from '../../../core/data/images/record.ts';
import { toFloat16, toNumbers } from '../../../core/formats/arrays/array-values.ts';
import { ndarray } from '../../../core/formats/arrays/ndarray.ts';
import { floats } from '../../support/features.ts';

const CONFIDENCES = {
  float16: (values) => toFloat16(floats([values.length], values)),
  float32: (values) => floats([values.length], values),
  float64: (values) => ndarray('float64', [values.length], Float64Array.from(values)),
  int8: (values) => ndarray('int8', [values.length], Int8Array.from(values)),
  int64: (values) => ndarray('int64', [values.length], BigInt64Array.from(values.map(Math.trunc), BigInt)),
  uint16: (values) => ndarray('uint16', [values.length], Uint16Array.from(values)),
};

const rules = fc.oneof(
  fc.constant({ mode: 'all' }),
  fc.record({ mode: fc.constant('fixed'), numBb: fc.integer({ min: 1, max: 20 }) }),
  fc.record({
    mode: fc.constant('threshold'),
    confTh: fc.constantFrom(0, 0.2, 0.3, 1),
    minBb: fc.constantFrom(0, 1, 5),
    maxBb: fc.constantFrom(5, 100, 2 ** 40),
  }),
);

/** Each box's one feature is its row in the source. */
function imageOf(conf) {
  const [rows] = conf.shape;
  return new Map([
    ['features', floats([rows, 1], [...Array(rows).keys()])],
    ['norm_bb', floats([rows, 6], Array(rows * 6).fill(0.5))],
    ['conf', conf],
  ]);
}

test('a build keeps as many boxes as the preview counts, the most confident first, for every type', async () => {
  // Ties, and values that equal a threshold only once they are rounded.
  const values = fc.array(fc.constantFrom(-2, 0, 0.19996, 0.2, 0.20001, 0.3, 0.30004, 1, 3), { minLength: 1 });
  const property = fc.property(values, fc.constantFrom(...Object.keys(CONFIDENCES)), rules, (given, dtype, rule) => {
    const source = imageOf(CONFIDENCES[dtype](given));
    const scores = toNumbers(source.get('conf'));
    const count = countBoxes(scores, dtype, rule);
    const { bytes, nbb } = cutRecord(source, { rule, compressed: false }, false);
    expect(nbb).toBe(rule.mode === 'fixed' ? Math.min(count, scores.length) : count);
    const order = [...scores.keys()].sort((a, b) => scores[b] - scores[a]);
    expect(toNumbers(decodeImageRecord(bytes).get('features'))).toEqual(order.slice(0, count));
    expect(source).toEqual(imageOf(CONFIDENCES[dtype](given)));
  });
  await fc.assert(property, { seed: 1, numRuns: 1000 });
});

test.for([false, true])('a build encodes as a subset does, whatever the names (compressed: %s)', (compressed) => {
  const source = imageOf(CONFIDENCES.float64([0.5, 0.25]));
  for (const name of ['größe', 'n'.repeat(32), 'n'.repeat(300), ...'abcdefghijklm']) {
    source.set(name, CONFIDENCES.int8([1, -1]));
    const bytes = Buffer.from(cutRecord(source, { ...UNCUT, compressed }, true).bytes);
    const record = decodeImageRecord(bytes);
    expect([...record.keys()]).toEqual([...source.keys()]);
    expect(bytes.equals(encodeImageRecord(record, compressed))).toBe(true);
  }
});
