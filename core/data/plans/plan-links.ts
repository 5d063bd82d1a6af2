// Where a plan's DBs are now, and whether they are as they were.
import { existsSync, lstatSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { isFolder, isWithin, realPath } from '../../base/files.ts';
import { hasFingerprint } from '../../storage/fingerprint.ts';
import { Links, type Link, type LinkTarget } from '../../storage/links.ts';

/** A plan that is a symbolic link is written, and so read, where that points. */
export function planFolder(path: string): string {
  const isLink = existsSync(path) && lstatSync(path).isSymbolicLink();
  return dirname(isLink ? realPath(path) : resolve(path));
}

/**
 * A function from a DB's recorded path to its present place. A copy inside the folder `within` comes before any
 * other, changed or not, because that is the one that the receiver of a package gets.
 */
export function placeFinder(folder: string, stored: Link[], within?: string): (recorded: string) => string {
  const links = linksFrom(folder, stored);
  return (recorded) => {
    const link = stored.find(({ path }) => path === recorded);
    const beside = link ? [resolve(folder, link.relative ?? recorded)] : namesakes(recorded, folder);
    const packed = within && beside.find((place) => isWithin(within, place) && isFolder(place));
    return packed || (link ? links.place(recorded) : ([recorded, ...beside].find(isFolder) ?? recorded));
  };
}

/** The state of each DB at `places`. It reads a sample of each. */
export function followPlanLinks(planPath: string, stored: Link[] | undefined, places: string[]): LinkTarget[] {
  const links = linksFrom(planFolder(planPath), stored ?? []);
  return [...new Set(places)].map((place) => links.follow(place));
}

/** A DB that is at neither of its link's places is looked for beside the plan, where it may count as changed. */
function linksFrom(folder: string, stored: Link[]): Links {
  const plain = new Links(folder, stored);
  const mended = stored.map((link) => {
    const { path, fingerprint } = link;
    if (existsSync(plain.place(path))) return link;
    const candidates = namesakes(path, folder).filter(isFolder);
    const moved = candidates.find((place) => fingerprint && hasFingerprint(place, fingerprint)) ?? candidates.at(0);
    return moved ? { ...link, relative: relative(folder, moved) } : link;
  });
  return new Links(folder, mended);
}

/** Where a DB would be if it had moved with the plan. Plans without links have nothing else to go by. */
function namesakes(recorded: string, folder: string): string[] {
  const parts = recorded.split(sep).filter(Boolean);
  return parts.flatMap((first, start) => {
    const rest = parts.slice(start + 1).join(sep);
    // In a package, a name that is taken has its parent's in front.
    return [join(folder, first, rest), join(folder, `${first}-${rest}`)];
  });
}
