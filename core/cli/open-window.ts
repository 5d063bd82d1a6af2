// `boxwood` and `boxwood open`.
import { spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../base/closing.ts';
import { BoxwoodError } from '../base/errors.ts';
import { isFile, requireExisting } from '../base/files.ts';
import { execute } from '../operations/run.ts';
import { loadOperation } from '../operations/table.ts';
import { hasDisplay } from '../setup/display.js';
import { dataFolder } from '../setup/places.js';
import { writeOutput } from '../storage/atomic-output.ts';
import { inTemporaryFolder } from '../storage/temporary-folder.ts';
import { findData } from '../tools/browsing/find-data.ts';
import { windowCommand, type LaunchSettings } from '../workbench/launch.ts';
import { someDisplay } from '../workbench/virtual-display.ts';
import { printOutcome } from './report.ts';
import type { Terminal } from './terminal.ts';

const SCREENSHOT_TIMEOUT_MS = 120_000;
const STDERR_KEPT = 2000;

export interface OpenFlags {
  screenshot?: string;
  force: boolean;
  json: boolean;
}

export async function openWindow(paths: string[], flags: OpenFlags, terminal: Terminal): Promise<void> {
  paths.forEach(requireExisting);
  if (flags.screenshot) return saveScreenshot(paths, flags.screenshot, flags, terminal);
  if (hasDisplay()) return runWindow({ paths }, {}, terminal.signal);
  if (paths.length === 0) return runSample(flags, terminal);
  const hint = 'Add --screenshot FILE.png for a picture of the view, or use "boxwood inspect".';
  throw new BoxwoodError('unavailable', 'There is no display, so the window cannot open', {}, { hint });
}

async function saveScreenshot(paths: string[], path: string, flags: OpenFlags, terminal: Terminal): Promise<void> {
  // What cannot be read fails here, with its own error code.
  for (const each of paths) await findData(each, true, terminal);
  await writeOutput({ path, force: flags.force, sources: paths }, terminal, async (staged) => {
    writeFileSync(staged.path, await capture(paths, terminal));
  });
  if (flags.json) terminal.printJson({ path });
  else terminal.print(`Saved ${path}`);
}

async function capture(paths: string[], terminal: Terminal): Promise<Buffer> {
  // A data folder of its own leaves the user's catalog, and any open window, alone.
  return closing(await someDisplay(), ({ env }) =>
    inTemporaryFolder(async (dataFolder) => {
      const screenshot = join(dataFolder, 'view.png');
      await runWindow({ paths, screenshot, dataFolder, outputFolder: dataFolder }, env, terminal.signal);
      return readFileSync(screenshot);
    }),
  );
}

/** Chromium's chatter on stderr is shown only if the window fails. */
async function runWindow(
  settings: Partial<LaunchSettings>,
  display: NodeJS.ProcessEnv,
  signal: AbortSignal,
): Promise<void> {
  const { program, args, env } = windowCommand(settings);
  // Counted from here, because setting the window up may take minutes.
  const timeout = settings.screenshot ? SCREENSHOT_TIMEOUT_MS : undefined;
  const stdio: StdioOptions = ['ignore', 'ignore', 'pipe'];
  const child = spawn(program, args, { env: { ...env, ...display }, stdio, signal, timeout });
  let stderr = '';
  child.stderr?.on('data', (chunk) => (stderr = (stderr + String(chunk)).slice(-STDERR_KEPT)));
  const [status, crash] = (await once(child, 'close')) as [number | null, string | null];
  if (timeout && child.killed) throw new BoxwoodError('unavailable', `The window drew nothing in ${timeout / 1000} s`);
  if (status !== 0)
    throw new BoxwoodError('unavailable', `The window stopped with ${crash ?? `status ${status}`}:\n${stderr.trim()}`);
}

async function runSample({ json }: OpenFlags, terminal: Terminal): Promise<void> {
  terminal.note('There is no display, so the window cannot open. Running the sample in the terminal instead.');
  const out = join(dataFolder(), 'sample');
  const recipe = join(out, 'recipe.json');
  if (!isFile(recipe)) await execute('sample', { out, force: true }, terminal);
  await printOutcome(await loadOperation('run'), await execute('run', { recipe }, terminal), json, terminal);
}
