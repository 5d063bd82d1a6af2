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

/** Adds to `paths` what `work` consults on this thread. Without them, `work` is left out of any such list. */
export function notingConsulted<T>(paths: Set<string> | undefined, work: () => T): T {
  return current.run(paths, work);
}
