import { createWriteStream, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { temporaryFolder, type TemporaryFolder } from '../../../storage/temporary-folder.ts';

/** Temporary copies of the archive members that cannot be read as a stream. */
export class Spool {
  /** By archive. */
  readonly #folders = new Map<string, TemporaryFolder>();

  folderOf(archive: string): string | undefined {
    return this.#folders.get(archive)?.path;
  }

  async add(
    archive: string,
    name: string,
    chunks: AsyncIterable<Uint8Array> | Uint8Array[],
    signal: AbortSignal,
  ): Promise<void> {
    const folder = this.#folders.get(archive) ?? temporaryFolder();
    this.#folders.set(archive, folder);
    // No name may lead out of the folder.
    const path = join(folder.path, ...name.split(/[/\\]/).filter((part) => part !== '..'));
    mkdirSync(dirname(path), { recursive: true });
    await pipeline(chunks, createWriteStream(path), { signal });
  }

  /** People know a copy by its place in the archive. */
  shown(path: string): string {
    for (const [archive, { path: folder }] of this.#folders)
      if (path.startsWith(folder)) return archive + path.slice(folder.length);
    return path;
  }

  close(): void {
    for (const folder of this.#folders.values()) folder.remove();
  }
}
