import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { afterAll } from 'vitest';

fc.configureGlobal({ seed: 20240229 });

// Tests never touch the user's catalog.
const dataFolder = mkdtempSync(join(tmpdir(), 'boxwood-data-'));
process.env.BOXWOOD_DATA = dataFolder;
afterAll(() => rmSync(dataFolder, { recursive: true, force: true }));
