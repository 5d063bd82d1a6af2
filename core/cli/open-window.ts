// `boxwood` and `boxwood open`.
import { spawn, type StdioOptions } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { closing } from '../base/closing.ts';
import { BoxwoodError } from '../base/errors.ts';
import { isFile, requireExisting } from '../base/files.ts';
import { execute } from '../operations/run.ts';
import { loadOperation } from '../operations/table.ts';
import { requireHost, splitHost } from '../remote/remote-place.ts';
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
  remoteCommand?: string;
  force: boolean;
  json: boolean;
}

export async function openWindow(given: string[], flags: OpenFlags, terminal: Terminal): Promise<void> {
  const { paths, remote } = placesOf(given, flags);
  if (flags.screenshot) return saveScreenshot(paths, flags.screenshot, flags, terminal);
  if (hasDisplay()) return runWindow({ paths, remote }, {}, terminal.signal);
  if (given.length === 0) return runSample(flags, terminal);
  const hint = 'Use "boxwood serve" and a browser, add --screenshot FILE.png for a picture, or use "boxwood inspect".';
  throw new BoxwoodError('unavailable', 'There is no display, so the window cannot open', {}, { hint });
}

/** A local file whose name has a colon stays one. */
function placesOf(given: string[], flags: OpenFlags): Pick<LaunchSettings, 'paths' | 'remote'> {
  const places = given.map((text) => (existsSync(text) ? undefined : splitHost(text)));
  const host = places[0]?.host;
  if (places.some((place) => place?.host !== host))
    throw new BoxwoodError('usage', 'One window shows one machine, so all paths must be on the same');
  if (host === undefined) {
    if (flags.remoteCommand) throw new BoxwoodError('usage', '--remote-command needs a HOST:PATH');
    const paths = given.map((path) => resolve(path));
    paths.forEach(requireExisting);
    return { paths };
  }
  if (flags.screenshot)
    throw new BoxwoodError(
      'not-found',
      'no such file or folder',
      { path: resolve(given[0]) },
      { hint: `For data on ${host}, take the screenshot there.` },
    );
  requireHost(host);
  return { paths: places.flatMap((place) => place?.path || []), remote: { host, command: flags.remoteCommand } };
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
  terminal.note(
    'To use the workbench from a browser on your laptop, run "boxwood serve" (in a clone, "npm start -- serve").',
  );
}
