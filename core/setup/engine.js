import {
  ensureKernelsAddon,
  ensureLmdbAddon,
  ensureMembersAddon,
  ensureRecordsAddon,
  ensureRescoreAddon,
  ensureTextAddon,
} from './addons.js';
import { ensureDependencies } from './dependencies.js';
import { ensureEngineBundle } from './engine-bundle.js';
import { ensureSearchAddons } from './faiss.js';
import { launchCommand, recallLaunch, rememberLaunch, sourceStamp } from './launch-record.js';
import { ensureRuntime } from './runtime.js';
import { ensureSnapshot } from './startup-snapshot.js';

/**
 * Does whatever set-up is missing, and says how to start an engine process.
 * @param {import('./launch-record.js').EngineEntry} entry
 * @returns {ReturnType<typeof launchCommand>}
 */
export function prepareEngine(entry) {
  return launchCommand(recallLaunch(sourceStamp()) ?? ensureEngine(), entry);
}

/**
 * Checks all that an engine needs, and makes what is missing.
 * @returns {import('./launch-record.js').LaunchRecord}
 */
export function ensureEngine() {
  ensureDependencies();
  const stamp = sourceStamp();
  const runtime = ensureRuntime();
  const addons = {
    kernels: ensureKernelsAddon(),
    members: ensureMembersAddon(),
    lmdb: ensureLmdbAddon(),
    text: ensureTextAddon(),
  };
  ensureSearchAddons();
  const record = {
    node: runtime.node,
    snapshot: ensureSnapshot(runtime),
    build: { ...ensureEngineBundle(stamp), addons },
  };
  // Without conda, every command looks for it again.
  if (runtime.prefix) rememberLaunch(stamp, record);
  return record;
}

/**
 * The addons that are otherwise compiled when a command first needs them.
 * @returns {string[]} Their files.
 */
export function ensureRareAddons() {
  return [ensureRecordsAddon(), ensureRescoreAddon()];
}
