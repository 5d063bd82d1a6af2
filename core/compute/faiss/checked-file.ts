// How both backends give FAISS a file to read.
import { createReadStream, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import type { ListsFile } from '../../formats/faiss/structure/cursor.ts';
import { requireSoundStructure } from '../../formats/faiss/structure/walk.ts';
import { inTemporaryFolder } from '../../storage/temporary-folder.ts';
import { readFailure } from './backend-errors.ts';

/**
 * `read` gets `path`, or a copy that names the present place of its on-disk lists. FAISS's own flag for that prints to
 * standard output, and faiss-node cannot set it.
 */
export async function withCheckedFile<T>(
  path: string,
  library: string,
  read: (file: string) => T | Promise<T>,
): Promise<T> {
  try {
    const { listsFile } = withFile(path, requireSoundStructure);
    const found = listsFile && findLists(path, listsFile);
    if (!found || found === listsFile.path) return await read(path);
    return await inTemporaryFolder(async (folder) => {
      await writeFile(join(folder, 'index'), withListsAt(path, listsFile, Buffer.from(found)));
      return read(join(folder, 'index'));
    });
  } catch (thrown) {
    throw readFailure(thrown, path, library);
  }
}

/** Beside the index first, then the old place. The size tells its own lists from those of another index. */
function findLists(index: string, { path, bytes }: ListsFile): string {
  const places = [resolve(dirname(index), basename(path)), resolve(dirname(index), path), path].filter(isFile);
  const found = places.find((place) => statSync(place).size === bytes);
  if (found) return found;
  if (places.length === 0) {
    const hint = `Put ${basename(path)} beside the index.`;
    throw new BoxwoodError('not-found', `its vectors are in ${path}, which is missing`, { path: index }, { hint });
  }
  const reason = `it has ${formatCount(statSync(places[0]).size)} bytes, but the lists of ${basename(index)} have ${formatCount(bytes)}`;
  throw new BoxwoodError('corrupt', reason, { path: places[0] });
}

async function* withListsAt(index: string, { start, end }: ListsFile, name: Buffer): AsyncGenerator<Uint8Array> {
  yield* createReadStream(index, { end: start - 1 });
  yield new Uint8Array(BigUint64Array.of(BigInt(name.length)).buffer);
  yield name;
  yield* createReadStream(index, { start: end });
}
