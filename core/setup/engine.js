import { ADDONS } from './addons.js';
import { ensureDependencies } from './dependencies.js';
import { ensureEngineBundle } from './engine-bundle.js';
import { ensureFaissAddon, findFaiss } from './faiss.js';
import { launchCommand, recallLaunch, rememberLaunch, sourceStamp } from './launch-cache.js';
import { ensureRuntime } from './runtime.js';
import { ensureSnapshot } from './startup-snapshot.js';

/**
 * Does whatever set-up is missing, and says how to start an engine process.
 * @param {import('./launch-cache.js').EngineEntry} entry
 * @returns {ReturnType<typeof launchCommand>}
 */
export function prepareEngine(entry) {
  return launchCommand(recallLaunch(sourceStamp()) ?? ensureEngine(), entry);
}

/**
 * Checks all that an engine needs, and makes what is missing.
 * @returns {import('./launch-cache.js').Launch}
 */
export function ensureEngine() {
  ensureDependencies();
  const stamp = sourceStamp();
  const runtime = ensureRuntime();
  const addons = Object.fromEntries(Object.entries(ADDONS).map(([name, ensure]) => [name, ensure()]));
  // A wrong FAISS_ROOT must stop only the commands that need FAISS.
  const faiss = process.env.FAISS_ROOT ? undefined : findFaiss();
  if (faiss) ensureFaissAddon(faiss);
  const launch = { node: runtime.node, snapshot: ensureSnapshot(runtime), ...ensureEngineBundle(stamp), addons };
  // A launch without conda is not remembered, so that the next command notices when conda has been installed.
  if (runtime.prefix) rememberLaunch(stamp, launch);
  return launch;
}
