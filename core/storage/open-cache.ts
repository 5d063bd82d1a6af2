import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';

/** Keeps the most recently used databases or indexes open, and reopens one whose files have changed. */
export class OpenCache<Resource extends object & { close?(): void }> {
  readonly #entries = new Map<string, { stamp: string; resource: Resource }>();
  readonly #open: (path: string) => Resource;
  readonly #capacity: number;

  constructor(open: (path: string) => Resource, capacity = 8) {
    this.#open = open;
    this.#capacity = capacity;
  }

  /** The cache owns the result: do not close it, and do not keep it across an `await`. */
  get(path: string): Resource {
    const stamp = changeStamp(path);
    if (this.#entries.get(path)?.stamp !== stamp) this.forget(path);
    const entry = this.#entries.get(path) ?? { stamp, resource: this.#open(path) };
    this.#entries.delete(path);
    this.#entries.set(path, entry);
    const [oldest] = this.#entries.keys();
    if (this.#entries.size > this.#capacity) this.forget(oldest);
    return entry.resource;
  }

  forget(path: string): void {
    this.#entries.get(path)?.resource.close?.();
    this.#entries.delete(path);
  }
}

/** Changes when the file, or anything directly in the folder, is rewritten or replaced. */
export function changeStamp(path: string): string {
  const children = statSync(path).isDirectory() ? readdirSync(path).map((name) => join(path, name)) : [];
  return [path, ...children]
    .map((entry) => statSync(entry, { throwIfNoEntry: false }))
    .map((stats) => `${stats?.ino}:${stats?.size}:${stats?.mtimeMs}`)
    .join();
}
