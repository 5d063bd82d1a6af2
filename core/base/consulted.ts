// The files that an operation reads or looks for. A recipe needs them all: a step also depends on the side files
// beside its inputs, and on a file that was absent.
import { AsyncLocalStorage } from 'node:async_hooks';

const current = new AsyncLocalStorage<Set<string> | undefined>();

export function noteConsulted(path: string): void {
  current.getStore()?.add(path);
}

export function isNotingConsulted(): boolean {
  return current.getStore() !== undefined;
}

/** Adds to `paths` what `work` consults on this thread. With `paths` undefined, nothing that it consults is noted. */
export function notingConsulted<T>(paths: Set<string> | undefined, work: () => T): T {
  return current.run(paths, work);
}
