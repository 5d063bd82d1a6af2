import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { pack } from 'tar-stream';
import { expect, test } from 'vitest';
import { withDataset } from '../../../core/data/datasets/dataset.ts';
import { runOperation } from '../../../core/operations/run.ts';
import { created, samplesOf } from '../../support/datasets.ts';
import { failureOf } from '../../support/errors.ts';
import { tempFolder } from '../../support/files.ts';
import { realData } from '../../support/prerequisites.ts';
import { jsonLines, outline, sourceFolder } from '../../support/sample-sources.ts';

const talk = (question) => [
  { from: 'human', value: question },
  { from: 'gpt', value: 'Yes' },
];
const dialectOf = ({ out }) => withDataset(out, 'read', (dataset) => dataset.note('conversationDialect'));
const rolesOf = async ({ out }) => (await samplesOf(out))[0].texts.map(({ role }) => role);

test('LLaVA: ids may repeat or be absent, and an item may have no photo or several', async () => {
  const items = [
    { id: 'a', image: 'coco/1.jpg', conversations: talk('<image> A?') },
    { id: 'a', image: 'coco/1.jpg', conversations: talk('<image> B?') },
    { model: '', conversations: talk('C?') },
    { id: 'd', image: ['coco/1.jpg', 'gqa/1.jpg'], conversations: talk('D?') },
  ];
  const folder = sourceFolder({ 'mix.json': items, 'images/coco/1.jpg': true });
  const made = await created([folder]);
  expect(outline(made)).toEqual([
    'a | images/coco/1.jpg | <image> A? | Yes',
    'a~2 | images/coco/1.jpg | <image> B? | Yes',
    '2 | C? | Yes',
    'd | images/coco/1.jpg | missing | D? | Yes',
  ]);
  expect(made.result).toMatchObject({
    readAs: ['Conversations'],
    photoFolders: [join(folder, 'images')],
    missingPhotos: 1,
  });
  expect([await dialectOf(made), await rolesOf(made)]).toEqual(['llava', ['human', 'gpt']]);

  const out = join(tempFolder(), 'export');
  await runOperation('dataset export', { dataset: made.out, format: 'conversations', where: "id != 'd'", out });
  const again = await created([out]);
  expect(outline(again)).toEqual(outline(made).slice(0, 3));
  expect(again.result.leftOut).toEqual([]);
});

test('photos are found in items after a long run of text-only ones', async () => {
  const items = [...Array(80).fill({ conversations: talk('A?') }), { image: '1.jpg', conversations: talk('B?') }];
  const made = await created([join(sourceFolder({ 'a.jsonl': jsonLines(items), '1.jpg': true }), 'a.jsonl')]);
  expect(outline(made).at(-1)).toBe('80 | 1.jpg | B? | Yes');
});

test('typed parts name the photos, and get a mark unless the text has its own', async () => {
  const ask = (text) => ({
    messages: [
      {
        role: 'user',
        content: [
          { type: 'image_url', image_url: { url: '1.jpg', image_wh: [4, 4] } },
          { type: 'text', text },
        ],
      },
    ],
  });
  const made = await created([
    sourceFolder({ 'a.jsonl': jsonLines([ask('<IMG_CONTEXT>\nWho?'), ask('Who?')]), '1.jpg': true }),
  ]);
  expect(outline(made)).toEqual(['0 | 1.jpg | <IMG_CONTEXT>\nWho?', '1 | 1.jpg | <image>Who?']);
  expect([await dialectOf(made), await rolesOf(made)]).toEqual(['messages', ['user']]);
});

test('turns may be a list for each key', async () => {
  const item = { conversations: { from: ['human', 'gpt'], value: ['A?', 'Yes'] } };
  expect(outline(await created([sourceFolder({ 'a.json': [item] })]))).toEqual(['0 | A? | Yes']);
});

test('a bad turn is named, and can be skipped', async () => {
  const rows = [{ conversations: talk('A?') }, { conversations: [{ from: 'human' }] }, { id: 1 }];
  const path = join(sourceFolder({ 'a.jsonl': jsonLines(rows) }), 'a.jsonl');
  expect((await failureOf(created([path]))).message).toMatch(/line 2.*is not a turn/);
  expect((await created([path], { skipBad: true })).result).toMatchObject({ count: 1, skipped: [{}, {}] });
});

test("a conversation in a shard's JSON member", async () => {
  const tar = pack();
  tar.entry({ name: 'a.jpg' }, 'photo');
  tar.entry({ name: 'a.json' }, JSON.stringify({ messages: [{ role: 'user', content: 'Who?' }], source: 'x' }));
  tar.finalize();
  const path = join(tempFolder(), 'a.tar');
  writeFileSync(path, await buffer(tar));
  const made = await created([path]);
  expect(made.samples).toEqual([{ id: 'a', photos: ['photo'], texts: ['Who?'], fields: { source: 'x' } }]);
  expect([await dialectOf(made), await rolesOf(made)]).toEqual(['messages', ['user']]);
});

test.for([
  ['qwen', 'demo/single_images.json'],
  ['llama-factory', 'mllm_demo.json'],
])('the real items of %s', async ([name, file], context) => {
  const folder = realData(context, 'conversations', name);
  const expected = JSON.parse(readFileSync(join(folder, file), 'utf8')).map((item) => ({
    photos: (item.images ?? [item.image]).map((photo) => readFileSync(join(folder, photo), 'latin1')),
    texts: (item.messages ?? item.conversations).map((turn) => turn.content ?? turn.value),
  }));
  for (const path of [folder, join(folder, file)]) expect((await created([path])).samples).toMatchObject(expected);
});

test('inspect takes messages with roles for conversations, and not for captions', async () => {
  const messages = [
    { role: 'user', content: '<image>Who is he?' },
    { role: 'assistant', content: 'He is a player.' },
  ];
  const path = join(sourceFolder({ 'c.json': [{ messages, images: ['a.jpg'] }], 'a.jpg': true }), 'c.json');
  expect(await runOperation('inspect', { path })).toMatchObject({ kind: 'samples', count: 1, textCount: 2 });
});
