import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll, afterEach } from 'vitest';

fc.configureGlobal({ seed: 20240229 });

// Tests never touch the user's catalog.
const dataFolder = mkdtempSync(join(tmpdir(), 'boxwood-data-'));
process.env.BOXWOOD_DATA = dataFolder;
afterAll(() => rmSync(dataFolder, { recursive: true, force: true }));

// A machine without conda has no FAISS. A test that fails for that very reason lacks a prerequisite.
afterEach(async ({ task, skip }) => {
  const isRefused = task.result.errors?.some(({ message, diff }) => /only exact indexes work/.test(message + diff));
  if (!isRefused || process.env.BOXWOOD_NO_SKIPS || (await import('./faiss.ts')).hasFaiss()) return;
  task.result.errors = undefined;
  skip('there is no FAISS library');
});
