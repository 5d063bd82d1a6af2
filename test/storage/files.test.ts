import { execFileSync } from 'node:child_process';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { readHead } from '../../core/formats/bytes/file-source.ts';
import { tempFolder } from '../support/files.ts';

test('a pipe is refused as a pipe, not as an empty file', () => {
  const pipe = join(tempFolder(), 'pipe');
  execFileSync('mkfifo', [pipe]);
  const writer = openSync(pipe, 'r+');
  onTestFinished(() => closeSync(writer));
  expect(() => readHead(pipe)).toThrow('this is a pipe');
});
