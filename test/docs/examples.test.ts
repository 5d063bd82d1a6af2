import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { boxwood } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { INPUTS } from './inputs.ts';
import { commandsIn, PAGES, readPage } from './pages.ts';
import { followPage, hasExamples } from './reader.ts';

const TUTORIAL = 'docs/guide/tutorial.md';
/** These pages build what the tutorial builds, so they start without it. */
const START_WITHOUT = { 'docs/guide/images.md': 'img_db' };

const original = mkdtempSync(join(tmpdir(), 'boxwood-tutorial-'));
afterAll(() => rmSync(original, { recursive: true, force: true }));

/** Made from the tutorial's own commands, but without its window and its Python, which not every machine has. */
function tutorialFolder() {
  const sample = join(original, 'sample');
  const steps = existsSync(sample) ? [] : readPage(TUTORIAL).blocks.flatMap(commandsIn);
  for (const step of steps.filter((command) => / --out | dataset (scan|tag) /.test(command))) {
    const words = step.match(/"[^"]*"|\S+/g).map((word) => word.replaceAll('"', ''));
    const { status, stderr } = boxwood(words.slice(1), { cwd: existsSync(sample) ? sample : original });
    expect(status, stderr).toBe(0);
  }
  const folder = tempFolder();
  cpSync(sample, folder, { recursive: true });
  return folder;
}

test.for(PAGES.filter(hasExamples))('the examples of %s run as printed', async (page, context) => {
  const makesSample = readPage(page).blocks.some(({ code }) => code.includes('boxwood sample --out sample\ncd sample'));
  const folder = makesSample ? tempFolder() : tutorialFolder();
  if (START_WITHOUT[page]) rmSync(join(folder, START_WITHOUT[page]), { recursive: true });
  INPUTS[page]?.(folder);
  await followPage(page, folder, context);
});
