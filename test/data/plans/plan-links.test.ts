import { cpSync, mkdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../../core/operations/run.ts';
import { editJson, editText } from '../../support/damage.ts';
import { failureOf } from '../../support/errors.ts';
import { makeImageDb } from '../../support/features.ts';
import { tempFolder } from '../../support/files.ts';
import { makeTextDb } from '../../support/texts.ts';

async function project() {
  const folder = join(tempFolder(), 'project');
  const images = await makeImageDb(folder);
  const text = (await makeTextDb(folder, {}, { images: images.path })).path;
  const plan = join(folder, 'plans/epoch.json');
  await runOperation('buckets', { text: [text], maxTokens: 100, multiple: 2, out: plan });
  return { folder, images, text, plan };
}

test('a plan in a folder of its own, and a text DB, find their DBs after a move', async () => {
  const { folder, plan } = await project();
  const { rows } = await runOperation('batch', { plan });
  const moved = join(tempFolder(), 'moved');
  renameSync(folder, moved);
  const path = join(moved, 'plans/epoch.json');
  expect((await runOperation('batch', { plan: path })).rows).toEqual(rows);
  expect((await runOperation('inspect', { path })).linked).toMatchObject([
    { path: join(moved, 'text.db'), state: 'found' },
    { state: 'found' },
  ]);
  const replan = () => runOperation('buckets', { text: [join(moved, 'text.db')], maxTokens: 400 });
  expect((await replan()).images[0]).toContain(moved);
  rmSync(join(moved, 'img_db'), { recursive: true });
  expect((await failureOf(replan())).message).toContain('was the image DB of');
  expect((await failureOf(runOperation('batch', { plan: path }))).message).toContain('was a DB of the plan');
});

test('a plan finds DBs of the same name beside it, with links or without', async () => {
  const { folder, plan, text, images } = await project();
  const moved = join(tempFolder(), 'a/b');
  mkdirSync(moved, { recursive: true });
  cpSync(plan, join(moved, 'plan.json'));
  cpSync(images.root, join(moved, 'img_db'), { recursive: true });
  cpSync(text, join(moved, 'text.db'), { recursive: true });
  rmSync(folder, { recursive: true });
  const batch = () => runOperation('batch', { plan: join(moved, 'plan.json') });
  const { ids } = await batch();
  editJson(join(moved, 'plan.json'), (members) => members.delete('links'));
  expect((await batch()).ids).toEqual(ids);
  editJson(join(moved, 'text.db/id2len.json'), (lengths) => lengths.set(ids[0], 59));
  expect(await failureOf(batch())).toMatchObject({ code: 'changed-source' });
});

test.each([
  ['a text is gone', (lengths) => lengths.delete('3'), 'does not list'],
  ['a text is shorter', (lengths) => lengths.set('3', 2), 'now have'],
  ['a text is much longer', (lengths) => lengths.set('3', 59), 'the budget is 100'],
])('no batch is given when %s', async (_, change, cause) => {
  const { plan, text } = await project();
  editJson(join(text, 'id2len.json'), change);
  for (const number of [0, 1, 2]) {
    const { code, message } = await failureOf(runOperation('batch', { plan, number }));
    expect([code, message]).toEqual(['changed-source', expect.stringContaining(cause)]);
  }
});

test('a change that leaves the lengths alone keeps the plan', async () => {
  const { plan, text } = await project();
  const { ids } = await runOperation('batch', { plan });
  await editText(text, '1', { caption: 'Another' });
  expect((await runOperation('batch', { plan })).ids).toEqual(ids);
  expect((await runOperation('inspect', { path: plan })).linked[0].state).toBe('changed');
});

test.each([
  [{ numBb: 100 }, { numBb: 100 }],
  [{ keepAll: true }, { numBb: 100 }],
  [{ minBb: 100 }, {}],
])('of %j read with %j, only the boxes that exist are counted', async (build, choice) => {
  const folder = tempFolder();
  const { root } = await makeImageDb(folder, { rows: 20 }, build);
  expect((await runOperation('inspect', { path: root, ...choice })).boxes).toMatchObject({ min: 20, max: 20 });
  const input = { text: [(await makeTextDb(folder)).path], maxTokens: 330, multiple: 1 };
  const plan = async (name, options) => {
    const { stats, path } = await runOperation('buckets', { ...input, out: join(folder, name), ...options });
    return { stats, batches: JSON.parse(readFileSync(path, 'utf8')).batches };
  };
  const uniter = await plan('uniter.json', { images: [root], ...choice });
  const tight = await plan('tight.json', { images: [root], ...choice, planner: 'tight' });
  expect([uniter.stats.tokens, tight.stats.tokens, tight.stats.batches]).toEqual([267, 267, 1]);
  // UNITER's sampler takes every image to have 100.
  expect(uniter.batches).toEqual((await plan('assumed.json', { numBb: 100 })).batches);
});
