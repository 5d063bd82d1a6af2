import { isFolder } from '../../base/files.ts';
import { isImageDb } from '../../data/images/locate.ts';
import { isTextDb } from '../../data/text/text-db.ts';
import { resolveProvenance } from '../../storage/provenance.ts';

/** As from a map to an index, a store, and the text DB that was embedded. */
const LONGEST_LINEAGE = 4;

/** `path`, and what it was made from. It ends before a changed source, which may have other texts under the same ids. */
export function trailFrom(path: string, depth = 0): string[] {
  const isEnd = !isFolder(path) || depth === LONGEST_LINEAGE || isTextDb(path) || isImageDb(path);
  const provenance = isEnd ? undefined : resolveProvenance<{ ids: string }>(path);
  // Ids that were given in a file are not the source's.
  const isHandedDown = provenance?.sources.length === 1 && provenance.options.ids === undefined;
  const source = isHandedDown ? provenance.links.follow(provenance.sources[0]) : undefined;
  return [path, ...(source?.state === 'found' ? trailFrom(source.path, depth + 1) : [])];
}
