// A short seeded run of every target. `npm run fuzz` goes on from here.
import { afterAll, expect, test } from 'vitest';
import { Fuzzer } from './fuzzer.ts';
import { TARGETS } from './targets.ts';

const fuzzer = new Fuzzer({ patience: 120 });
afterAll(() => fuzzer.close());

test.each(Object.entries(TARGETS))('%s', async (name, { quickCases: cases }) => {
  const { read, refused, findings } = await fuzzer.run(name, { seed: 1000, cases });
  expect(findings).toEqual([]);
  expect(read + refused).toBe(cases);
  // Damage that is never noticed has not reached the parser.
  if (!name.endsWith('round-trip')) expect(refused).toBeGreaterThan(0);
});
