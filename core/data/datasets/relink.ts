// Tells a dataset where its photos have moved to.
import { join, relative } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder, isWithin, requireExisting, sizeOnDisk } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import { hasFingerprint } from '../../storage/fingerprint.ts';
import { makeLinks } from '../../storage/links.ts';
import { followContainer } from './containers.ts';
import { withDataset, type Dataset } from './dataset.ts';
import type { Container } from './sample.ts';

/** The photos by which a folder is known again. */
const PHOTOS_COMPARED = 200;

export function relinkDataset(request: {
  dataset: string;
  from: string;
  to: string;
}): Promise<{ path: string; count: number }> {
  const { from, to } = request;
  requireExisting(to);
  return withDataset(request.dataset, 'write', (dataset) => {
    const { folder, containers, db } = dataset;
    const placed = containers.map((container) => ({ container, old: followContainer(folder, container).path }));
    const moved = placed.filter(({ old }) => isWithin(from, old));
    if (moved.length === 0) {
      const reason = `none of its photos lay in ${from}; they lay in ${someOf(placed.map(({ old }) => old)) || 'no file'}`;
      throw new BoxwoodError('not-found', reason, { path: folder });
    }
    const update = db.prepare('UPDATE containers SET path = ?, relative = ? WHERE number = ?');
    db.transaction(() => {
      for (const { container, old } of moved) {
        const path = join(to, relative(from, old));
        requireSame(dataset, container, path);
        update.run(path, makeLinks(folder, path, [{ path }])[0]?.relative, container.number);
      }
    }).immediate();
    return { path: folder, count: moved.length };
  });
}

function requireSame(dataset: Dataset, { number, kind, link }: Container, path: string): void {
  requireExisting(path);
  const isSame =
    kind === 'folder'
      ? isFolder(path) && holdsMostPhotos(dataset, number, path)
      : link.fingerprint === undefined || hasFingerprint(path, link.fingerprint);
  if (!isSame) throw new BoxwoodError('changed-source', `this is not what lay at ${link.path}`, { path });
}

/** Some may have been mended or deleted since. Reading a photo checks its own size again. */
function holdsMostPhotos(dataset: Dataset, container: number, folder: string): boolean {
  const sql = 'SELECT name, size FROM photos WHERE container = ? AND size IS NOT NULL LIMIT ?';
  const photos = dataset.rows<[string, number]>(sql, container, PHOTOS_COMPARED);
  const same = photos.filter(([name, size]) => isFile(join(folder, name)) && sizeOnDisk(join(folder, name)) === size);
  return same.length * 2 >= photos.length;
}
