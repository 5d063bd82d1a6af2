import { expect, test } from 'vitest';
import { rowsOfImages } from '../../../core/tools/retrieval/image-rows.ts';

function match(ids, keys) {
  const warnings = [];
  const rows = rowsOfImages({ path: 'v.npy', ids }, keys, { warn: (message) => warnings.push(message) });
  return { found: keys.map((key) => ids[rows.get(key)]), warnings };
}

test.each([
  [
    ['cat_1.jpg', 'dog_2.jpg'],
    ['cat_1.npz', 'cat_2.npz'],
    ['cat_1.jpg', undefined],
  ],
  [['gcc_val_000000000002.npz'], ['gcc_train_000000000002.npz'], [undefined]],
  [
    ['hat/front.jpg', 'shoe/front.jpg'],
    ['shoe~front.npz', 'hat~front.npz'],
    ['shoe/front.jpg', 'hat/front.jpg'],
  ],
  [['COCO_val2014_000000000042.jpg'], ['coco_val2014_000000000042.npz'], ['COCO_val2014_000000000042.jpg']],
  [['000000000042.jpg'], ['coco_val2014_000000000042.npz'], ['000000000042.jpg']],
  [['7', '42'], ['coco_val2014_000000000042.npz'], ['42']],
  [['IMG_0042.jpg', 'IMG_0043.jpg'], ['pets_000000000042.npz'], ['IMG_0042.jpg']],
  [['cat_1.jpg', 'dog_2.jpg'], ['pets_000000000002.npz'], [undefined]],
  [['a.jpg', 'a.npz'], ['a.npz'], ['a.npz']],
])('of the vectors %j, the keys %j take %j', (ids, keys, expected) => {
  expect(match(ids, keys).found).toEqual(expected);
});

test('weaker matches are counted, and a tie is an error', () => {
  expect(match(['A.jpg', 'b.jpg'], ['a.npz', 'b.npz']).warnings).toEqual([
    'v.npy: images were matched as follows: 1 by name, 1 in other letter case',
  ]);
  expect(() => match(['hat/front.jpg', 'shoe/front.jpg'], ['front.npz'])).toThrow(
    'could be that of hat/front.jpg, shoe/front.jpg',
  );
});
