import {
  ensureKernelsAddon,
  ensureLmdbAddon,
  ensureMembersAddon,
  ensureRescoreAddon,
  ensureTextAddon,
} from './addons.js';
import { ensureDependencies } from './dependencies.js';
import { engineScript } from './engine-bundle.js';
import { ensureSearchAddons } from './faiss.js';
import { ensureRecordsAddon } from './records.js';
import { ensureRuntime } from './runtime.js';
import { snapshotFlags } from './startup-snapshot.js';

/**
 * Does whatever set-up is missing, and says how to start an engine process.
 * @param {Parameters<typeof engineScript>[0]} entry
 * @returns {{ program: string, args: string[], env: Record<string, string> }} `env` is added to the environment.
 */
export function prepareEngine(entry) {
  const runtime = ensureEngine();
  const { script, env } = engineScript(entry);
  return {
    program: runtime.node,
    args: [...snapshotFlags(runtime), script],
    env: { ...env, BOXWOOD_NODE: runtime.node },
  };
}

/**
 * Does whatever is missing for the command line to work. It takes a few milliseconds when nothing is.
 * @returns {import('./runtime.js').Runtime}
 */
export function ensureEngine() {
  ensureDependencies();
  const runtime = ensureRuntime();
  ensureKernelsAddon();
  ensureMembersAddon();
  ensureLmdbAddon();
  ensureTextAddon();
  ensureSearchAddons();
  return runtime;
}

/**
 * The addons that are otherwise compiled when a command first needs them.
 * @returns {string[]} Their files.
 */
export function ensureRareAddons() {
  return [ensureRecordsAddon(), ensureRescoreAddon()];
}
