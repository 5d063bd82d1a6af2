import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { stepsBehind } from '../../core/workbench/lineage.ts';
import { recipeOf } from '../../core/workbench/saved-recipe.ts';

const specs = await runOperation('lookup operations', {});
const images = (out, more) => ({
  operation: 'images build',
  input: { sources: ['/p/npz'], out, ...more },
  path: `${out}/${more.numBb}`,
});
const steps = [
  images('/img/coco', { numBb: 10 }),
  images('/img/coco', { numBb: 36, force: true, threads: 2, compress: false }),
  images('/img/coco2', { numBb: 36 }),
  {
    operation: 'text build',
    input: { files: ['/raw/a.json'], tokenizer: 'a/model', images: '/img/coco/36', out: '/txt/coco' },
  },
  { operation: 'check', input: { paths: ['/txt/coco'] } },
];

test('lineage holds the steps that a dataset needed, and no others', () => {
  expect(stepsBehind('/txt/coco', steps, specs)).toEqual([steps[1], steps[3]]);
});

test('an index that was added to has both steps behind it', () => {
  const build = { operation: 'index build', input: { sources: ['/a.npy'], out: '/i' }, path: '/i' };
  const add = { operation: 'index add', input: { index: '/i', sources: ['/b.npy'] }, path: '/i' };
  expect(stepsBehind('/i', [build, ...steps, add], specs)).toEqual([build, add]);
});

test('a saved recipe builds beside itself, and its steps follow their inputs there', () => {
  const saved = recipeOf([steps[1], steps[3], steps[4]], specs, '/p/mine.json').steps.map(({ input }) => input);
  const texts = 'mine-built/txt-2/coco';
  expect(saved).toEqual([
    { sources: ['./npz'], out: 'mine-built/coco', numBb: 36 },
    { files: ['/raw/a.json'], tokenizer: 'a/model', images: 'mine-built/coco/36', out: texts },
    { paths: [texts] },
  ]);
});
