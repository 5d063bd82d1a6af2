// `boxwood` and `boxwood open`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';
import { findDatasets } from '../browsing/find-datasets.ts';
import { execute, findOperation } from '../operations/run.ts';
import { hasDisplay } from '../setup/display.js';
import { dataFolder } from '../setup/places.js';
import { isFile, requireExisting } from '../storage/files.ts';
import { someDisplay } from '../workbench/virtual-display.ts';
import { windowCommand, type LaunchSettings } from '../workbench/launch.ts';
import { printOutcome } from './report.ts';
import type { Terminal } from './terminal.ts';

const SCREENSHOT_TIMEOUT_MS = 120_000;
const STDERR_KEPT = 2000;

export interface OpenFlags {
  screenshot?: string;
  force?: boolean;
  json?: boolean;
}

export async function openWindow(given: string[], flags: OpenFlags, terminal: Terminal): Promise<void> {
  const paths = given.map((path) => resolve(path));
  paths.forEach(requireExisting);
  if (flags.screenshot) return saveScreenshot(paths, resolve(flags.screenshot), flags, terminal);
  if (hasDisplay()) return runWindow({ paths }, {}, terminal.signal);
  if (paths.length === 0) return runSample(flags, terminal);
  const hint = 'Add --screenshot FILE.png for a picture of the view, or use "boxwood inspect".';
  throw new BoxwoodError('unavailable', 'There is no display, so the window cannot open', {}, { hint });
}

async function saveScreenshot(paths: string[], path: string, flags: OpenFlags, terminal: Terminal): Promise<void> {
  if (isFile(path) && !flags.force)
    throw new BoxwoodError('output-exists', 'already exists; --force replaces it', { path });
  // What cannot be read fails here, with its own error code.
  for (const each of paths) await findDatasets(each, true, terminal);
  const display = await someDisplay();
  // A catalog of its own leaves the user's library, and any open window, alone.
  const scratch = mkdtempSync(join(tmpdir(), 'boxwood-screenshot-'));
  try {
    const screenshot = join(scratch, 'view.png');
    const signal = AbortSignal.any([terminal.signal, AbortSignal.timeout(SCREENSHOT_TIMEOUT_MS)]);
    await runWindow({ paths, screenshot, dataFolder: scratch }, display.env, signal);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, readFileSync(screenshot));
  } finally {
    display.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  }
  if (flags.json) terminal.printJson({ path });
  else terminal.print(`Saved ${path}`);
}

/** Chromium's chatter on stderr is shown only if the window fails. */
async function runWindow(
  settings: Partial<LaunchSettings>,
  display: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<void> {
  const { program, args, env } = windowCommand(settings);
  const child = spawn(program, args, { env: { ...env, ...display }, stdio: ['ignore', 'ignore', 'pipe'], signal });
  let stderr = '';
  child.stderr.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-STDERR_KEPT)));
  const [status, crash] = (await once(child, 'close')) as [number | null, string | null];
  if (status !== 0)
    throw new BoxwoodError('unavailable', `The window stopped with ${crash ?? `status ${status}`}:\n${stderr.trim()}`);
}

async function runSample({ json }: OpenFlags, terminal: Terminal): Promise<void> {
  terminal.note('There is no display, so the window cannot open. Running the sample in the terminal instead.');
  const out = join(dataFolder(), 'sample');
  const recipe = join(out, 'recipe.json');
  if (!isFile(recipe)) await execute('sample', { out, force: true }, terminal);
  const outcome = await execute('run', { recipe }, terminal);
  if (outcome.failed) process.exitCode = 1;
  if (json) terminal.printJson(outcome.result);
  else printOutcome(findOperation('run'), outcome, terminal);
}
