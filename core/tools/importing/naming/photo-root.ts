// A folder or zip in which named photos are looked for.
import { statSync } from 'node:fs';
import { join, posix, relative, resolve } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFolder, isWithin } from '../../../base/files.ts';
import type { Member } from '../../../data/datasets/sample.ts';
import { isPhotoName } from '../../../data/images/image-names.ts';
import { isZip } from '../../../formats/archives/zip.ts';
import { readHead } from '../../../formats/bytes/file-source.ts';
import { openFileTree, type FileTree } from '../file-tree.ts';

export class PhotoRoot {
  readonly tree: FileTree;
  readonly #top: string;

  /** `inner` is the folder in a zip at which names start. */
  constructor(path: string, inner = '') {
    if (!isFolder(path) && !isZip(readHead(path))) {
      throw new BoxwoodError('unknown-format', 'the photos must be in a folder or a zip', { path });
    }
    this.tree = openFileTree(path);
    this.#top = join(path, inner);
  }

  /** The name in the folder or zip. Undefined if the path leads out of it. */
  nameOf(path: string): string | undefined {
    const absolute = resolve(this.#top, path);
    return isWithin(this.#top, absolute) ? relative(this.tree.path, absolute) : undefined;
  }

  locate(name: string): Pick<Member, 'offset' | 'size'> | undefined {
    const place = this.tree.kind === 'zip' ? this.tree.locate(name) : { size: fileSize(join(this.tree.path, name)) };
    return place.size === undefined ? undefined : place;
  }

  *photos(isDeep: boolean): Generator<string> {
    for (const { folder, files } of this.tree.folders()) {
      for (const name of files) if (isPhotoName(name)) yield posix.join(folder, name);
      if (!isDeep) return;
    }
  }
}

/** Not `isFile`, which notes each path for the recipe. A name from a table may be too long, or hold a NUL. */
export function fileSize(path: string): number | undefined {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() ? stats.size : undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EACCES') throw error;
    return undefined;
  }
}
