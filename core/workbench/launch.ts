import { homedir } from 'node:os';
import { join } from 'node:path';
import type { EngineCommand } from '../engine/protocol.ts';
import { ensureElectron } from '../setup/electron.js';
import { prepareEngine } from '../setup/engine.js';
import { dataFolder, packageRoot } from '../setup/places.js';
import { ensureWindowBundle } from '../setup/window-bundle.js';
import type { WorkbenchOptions } from './workbench.ts';

/** What the main process is told at its start. */
export interface LaunchSettings extends Omit<WorkbenchOptions, 'emit'> {
  /** Absolute paths to open, or with `remote` those on its host. */
  paths: string[];
  remote?: { host: string; command?: string };
  /** Save the first view here, and quit. */
  screenshot?: string;
}

export function engineCommand(): EngineCommand {
  return prepareEngine('operations');
}

export function launchSettings(given: Partial<LaunchSettings>): LaunchSettings {
  return {
    engine: engineCommand(),
    dataFolder: dataFolder(),
    outputFolder: join(homedir(), 'Boxwood'),
    paths: [],
    ...given,
  };
}

/** Sets up what the window needs, and says how to start it. */
export function windowCommand(given: Partial<LaunchSettings>): {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
} {
  // Editors built on Electron set ELECTRON_RUN_AS_NODE in their terminals.
  const { ELECTRON_RUN_AS_NODE, ...inherited } = process.env;
  // Chromium refuses to run its sandbox as root.
  const flags = process.getuid?.() === 0 ? ['--no-sandbox'] : [];
  // Otherwise Chromium keeps half a gigabyte of decoded photos that have scrolled out of sight.
  flags.push('--enable-low-end-device-mode');
  return {
    program: ensureElectron(),
    args: [...flags, ensureWindowBundle()],
    env: { ...inherited, BOXWOOD_ROOT: packageRoot, BOXWOOD_LAUNCH: JSON.stringify(launchSettings(given)) },
  };
}
