import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { packageRoot } from '../../core/setup/places.js';
import { needWindow } from '../e2e/window.ts';
import { tempFolder } from '../support/files.ts';

test("the tutorial's steps work in the window, and give each of the manual's pictures", async (context) => {
  needWindow(context);
  const [pictures, env] = [tempFolder(), { ...process.env, TMPDIR: tempFolder() }];
  await promisify(execFile)(process.execPath, [join(packageRoot, 'scripts/screenshots.ts'), pictures], { env });
  expect(readdirSync(pictures)).toEqual(readdirSync(join(packageRoot, 'docs/pictures')));
});
