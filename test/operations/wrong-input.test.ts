import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runOperation } from '../../core/operations/run.ts';
import { failureOf } from '../support/errors.ts';
import { tempFolder } from '../support/files.ts';
import { makeTextDb } from '../support/texts.ts';

test('a plan or a package that is given as a source is named for what it is', async () => {
  const folder = tempFolder();
  const [plan, tar, out] = ['plan.json', 'all.tar', 'out'].map((name) => join(folder, name));
  const { path: texts } = await makeTextDb(folder);
  await runOperation('buckets', { text: [texts], numBb: 36, maxTokens: 1024, out: plan });
  await runOperation('export', { paths: [texts], out: tar });
  for (const [path, what] of [
    [plan, 'a batch plan'],
    [tar, 'a package'],
  ]) {
    for (const [operation, input] of [
      ['images build', { sources: [path] }],
      ['text build', { files: [path] }],
      ['index build', { sources: [path] }],
      ['subset', { source: path, count: 1 }],
      ['buckets', { text: [path], numBb: 36, maxTokens: 1024 }],
    ]) {
      const { message } = await failureOf(runOperation(operation, { ...input, out }));
      expect(message, operation).toContain(`${path}: this is ${what}`);
    }
  }
});
