import { ensureKernelsAddon, ensureLmdbAddon, ensureMembersAddon, ensureTextAddon } from './addons.js';
import { ensureDependencies } from './dependencies.js';
import { ensureSearchAddons } from './faiss.js';
import { ensureRuntime } from './runtime.js';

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
