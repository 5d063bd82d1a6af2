import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { answer, WORKBENCH_CALLS } from '../../core/workbench/calls.ts';
import { engineCommand } from '../../core/workbench/launch.ts';
import { Workbench } from '../../core/workbench/workbench.ts';
import { makeImageDb } from '../support/features.ts';
import { tempFolder } from '../support/files.ts';

function start(folder) {
  const workbench = new Workbench({ engine: engineCommand(), dataFolder: folder, outputFolder: folder, emit() {} });
  onTestFinished(() => workbench.close());
  return (name, args) => answer(WORKBENCH_CALLS, name, args, { workbench, startPaths: [] });
}

test('a dataset is opened, listed and queried without Electron', async () => {
  const folder = tempFolder();
  const { path } = await makeImageDb(folder);
  const call = start(folder);
  expect(await call('catalog.open', { paths: [path] })).toEqual({ value: { opened: [path], errors: [] } });
  expect((await call('start', {})).value.items).toMatchObject([{ path, kind: 'image-db' }]);
  const reply = await call('query', { ticket: 'a', operation: 'inspect', input: { path } });
  expect(reply.value).toMatchObject({ result: { count: 5 }, warnings: [] });
});

test('a wrong call is answered with an error as data', async () => {
  const folder = tempFolder();
  const call = start(folder);
  const refusal = async (name, args) => (await call(name, args)).error.message;
  expect(await refusal('toString', {})).toBe('Unknown call');
  expect(await refusal('jobs.cancel', { id: 'one' })).toMatch(/^jobs.cancel: [^]*id/);
  const sample = { ticket: 'a', operation: 'sample', input: { out: join(folder, 'sample') } };
  expect(await refusal('query', sample)).toBe('sample runs as a job');
});
