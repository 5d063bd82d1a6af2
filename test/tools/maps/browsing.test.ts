import { expect, test } from 'vitest';
import { Random } from '../../../core/base/random.ts';
import { namer, wordsOf } from '../../../core/tools/browsing/map/cluster-words.ts';
import { colouringOf } from '../../../core/tools/browsing/map/colouring.ts';
import { maskWhere, packMask, pointsIn, unpackMask } from '../../../core/tools/browsing/map/point-set.ts';
import { readMap } from '../../../core/tools/maps/vector-map.ts';
import { pointsInside } from '../../../renderer/views/map/geometry.ts';
import { placeLabels } from '../../../renderer/views/map/place-labels.ts';
import { workspace } from '../../support/colour-dataset.ts';
import { makeDataset } from '../../support/datasets.ts';
import { TOPICS, topicText, topicVectors } from '../../support/topics.ts';

const legendOf = ({ entries }) => entries.flatMap(({ label, count }) => (count > 0 ? [[label, count]] : []));

test("a dataset's map of texts is named, coloured, searched and selected by each text's own words and sample", async () => {
  const { at, run, store } = workspace();
  // The two texts of a sample are on different topics.
  const samples = Array.from({ length: 120 }, (_, row) => ({
    id: `s${row}`,
    texts: [topicText(row % 2, row), topicText(2 + (row % 2), row)],
    fields: { size: row < 20 ? null : row + 0.5, even: row % 2 === 0 },
  }));
  const dataset = await makeDataset(samples);
  const topics = samples.flatMap(({ id }, row) => [0, 1].map((text) => [`${id}#${text}`, 2 * text + (row % 2)]));
  await run('dataset attach', { dataset, paths: [await store('vectors', topicVectors(topics))], of: 'texts' });
  const { path } = await run('map', { source: dataset, out: at('map'), laidOut: 160 });
  const { ids } = readMap(path);
  const ask = (what, input) => run(`lookup map ${what}`, { path, dataset, ...input });
  const idsIn = (packed) => Array.from(pointsIn(unpackMask(packed, 240)), (point) => ids[point]).sort();

  const { names } = await ask('labels');
  expect(new Set(names)).toEqual(new Set(TOPICS.map((topic) => topic.replace(' ', ', '))));
  const waves = await ask('search', { search: 'WAVE bre' });
  expect(idsIn(waves)).toEqual(topics.flatMap(([id, topic]) => (topic === 2 ? id : [])).sort());
  expect(idsIn(await ask('search', { search: 'ave' }))).toEqual([]);
  expect(idsIn(await ask('search', { search: 's7#1' }))).toEqual(['s7#1']);
  expect(idsIn(await ask('samples', { where: 'size > 119' }))).toEqual(['s119#0', 's119#1']);
  expect(await ask('selection', { points: waves, where: 'size > 116' })).toEqual({ count: 2, ids: ['s116', 's118'] });
  expect(await ask('selection', { points: waves, most: 59 })).toEqual({ count: 60 });
  const [card] = await ask('cards', { points: [ids.indexOf('s3#1')] });
  expect(card).toMatchObject({ text: samples[3].texts[1], of: { sample: 's3' } });

  const sizes = await ask('colours', { by: 'field:size' });
  expect([legendOf(sizes)[0], legendOf(sizes).at(-1)]).toEqual([
    ['20.5 to 32.5', 26],
    ['No value', 40],
  ]);
  expect(sizes.codes[ids.indexOf('s119#0')]).toBe(7);
  expect(legendOf(await ask('colours', { by: 'field:even' })).sort()).toEqual([
    ['false', 120],
    ['true', 120],
  ]);
  await run('lookup tag samples', { path: dataset, tag: 'a', tagged: true, ids: ['s0', 's1', 's2'] });
  await run('lookup tag samples', { path: dataset, tag: 'b', tagged: true, ids: ['s2'] });
  expect(legendOf(await ask('colours', { by: 'tags' }))).toEqual([
    ['a', 4],
    ['Several tags', 2],
    ['No tag', 234],
  ]);
  expect(legendOf(await ask('colours', { by: 'tag:a' }))).toEqual([
    ['a', 6],
    ['Without it', 234],
  ]);

  const other = await makeDataset([{ id: 's0' }]);
  expect((await run('lookup map', { path, dataset: other })).unlinked).toContain('was not made from');
});

test('the commonest categories come first, and the rest share an entry', () => {
  const values = Array.from({ length: 13 }, (_, value) => Array(value + 1).fill(`v${value}`)).flat();
  const legend = legendOf(colouringOf(values.length, (point) => values[point]));
  expect([legend[0], legend.length, legend.at(-1)]).toEqual([['v12', 13], 11, ['3 others', 6]]);
});

test('a name has no stop word, no word of every text, and no word twice', () => {
  const dogs = Array(5).fill('The dog and the dogs, a snapshot in snow').map(wordsOf);
  expect(namer([...dogs, ...Array(20).fill(wordsOf('A snapshot of a cat'))])(dogs)).toBe('dog, snow');
  expect(wordsOf('猫と散歩')).toContain('散歩');
});

test('labels never collide, and finer ones come with the zoom', () => {
  const random = new Random(1);
  const place = () => 2 * random.fraction() - 1;
  const labels = Array.from({ length: 200 }, (_, at) => ({
    text: `${at}`,
    x: place(),
    y: place(),
    level: Number(at >= 20),
    width: 80,
  }));
  const [far, near] = [1, 2].map((zoom) => placeLabels(labels, { zoom, scaleX: 300 * zoom, scaleY: 200 * zoom }));
  expect([far, near].map((placed) => placed.some(({ label }) => label.level === 1))).toEqual([false, true]);
  expect(near.filter((a) => near.some((b) => a !== b && Math.abs(a.x - b.x) < 80 && Math.abs(a.y - b.y) < 20))).toEqual(
    [],
  );
});

test('a lasso with a notch takes what is inside it', () => {
  const random = new Random(1);
  const positions = Float32Array.from({ length: 2002 }, () => 2 * random.fraction() - 1);
  const notched = [
    [0, 0],
    [100, 0],
    [50, 50],
    [100, 100],
    [0, 100],
  ];
  const inside = pointsInside(notched, positions, { left: 50, top: 50, scaleX: 50, scaleY: 50 });
  expect(unpackMask(packMask(inside), 1001)).toEqual(
    maskWhere(1001, (point) => positions[2 * point] < Math.abs(positions[2 * point + 1])),
  );
});
