// The links of packed outputs. A package has its own layout and compacted DBs, so each link is written anew.
import { readFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { isFolder, realPath } from '../../base/files.ts';
import {
  databasesOf,
  isPlanFile,
  planOpening,
  readPlan,
  readStoredPlan,
  type PlanHeader,
} from '../../data/plans/plan-file.ts';
import { followPlanLinks } from '../../data/plans/plan-links.ts';
import { isTextDb } from '../../data/text/text-db.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import { Links, parseLinks, pathsIn, type Link, type LinkTarget } from '../../storage/links.ts';
import { PROVENANCE_FILE, readProvenance, type Provenance } from '../../storage/provenance.ts';
import type { Contents } from './contents.ts';

/** Of any other kind, the sources are raw material that the output works without. */
const KINDS_THAT_READ_THEIR_SOURCES = ['index', 'map', 'evaluation', 'duplicates'];
const START_OF_BATCHES = ',\n"batches": [';

/** A packed boxwood.json or plan. */
export interface Holder {
  /** Inside the package. */
  path: string;
  kind: string;
  links: HeldLink[];
}

interface HeldLink {
  stored: Link;
  target: LinkTarget;
  /** The target's path inside the package, if it is packed. */
  packed?: string;
  /** Whether the holder loses something without it. */
  isNeeded: boolean;
}

export interface NotPacked {
  path: string;
  /** Paths inside the package. */
  usedBy: string[];
}

/** Call it before any file of `contents` is replaced by a trimmed copy. */
export function findHolders(contents: Contents): Holder[] {
  const inPackage = packagePaths(contents);
  return [...contents.files].flatMap(([path, source]) => {
    const found =
      basename(source) === PROVENANCE_FILE
        ? provenanceLinks(dirname(source))
        : source.endsWith('.json') || !path.includes('/')
          ? planLinks(source)
          : undefined;
    const links = found?.links.map((link) => ({ ...link, packed: inPackage(link.target.path) }));
    return found && links ? { path, kind: found.kind, links } : [];
  });
}

/** What the packed outputs use, and the package lacks. */
export function notPacked(holders: Holder[]): NotPacked[] {
  const users = new Map<string, Set<string>>();
  for (const { path, kind, links } of holders) {
    for (const { target } of links.filter(({ packed, isNeeded }) => isNeeded && packed === undefined)) {
      users.set(target.path, (users.get(target.path) ?? new Set<string>()).add(kind === 'plan' ? path : dirname(path)));
    }
  }
  return Array.from(users, ([path, usedBy]) => ({ path, usedBy: [...usedBy] }));
}

/** The DBs as they went into the package, by their paths in it. */
export type PackedDbs = Map<string, { fingerprint?: string; isTrimmed: boolean }>;

/** The holder's bytes for the package. `source` is its file, or a plan that was made again in its place. */
export function relinked({ path, kind, links }: Holder, source: string, dbs: PackedDbs): Buffer {
  const anew = links.map(({ stored, target, packed }): Link => {
    // A relative path would lead out of the package, to whatever lies there.
    if (packed === undefined) return { path: stored.path, fingerprint: stored.fingerprint };
    const relative = posix.relative(posix.dirname(path), packed) || '.';
    const db = dbs.get(packed);
    // Texts and plans are trimmed along. Anything else still holds what was left out, and must see the change.
    const isOutdated = db?.isTrimmed && kind !== 'text-db' && kind !== 'plan';
    if (isOutdated)
      return { path: stored.path, relative, fingerprint: stored.fingerprint ?? fingerprintOf(target.path) };
    const isSame = db && stored.fingerprint !== undefined && target.state === 'found';
    return { path: stored.path, relative, fingerprint: isSame ? db.fingerprint : stored.fingerprint };
  });
  if (kind === 'plan') return withPlanMembers(source, { links: anew });
  return Buffer.from(`${JSON.stringify({ ...(readPlainJsonFile(source) as object), links: anew }, null, 2)}\n`);
}

/** A plan's bytes with some members of its header replaced. The batches, which may be millions, stay as they are. */
export function withPlanMembers(path: string, members: Partial<PlanHeader>): Buffer {
  const bytes = readFileSync(path);
  const end = bytes.indexOf(START_OF_BATCHES);
  const header = (
    end < 0 ? readPlainJsonFile(path) : JSON.parse(`${bytes.subarray(0, end).toString().trim()}}`)
  ) as object;
  return Buffer.concat([
    Buffer.from(planOpening({ ...header, ...members })),
    end < 0 ? Buffer.from('}\n') : bytes.subarray(end),
  ]);
}

type Found = Pick<Holder, 'kind' | 'links'>;

function provenanceLinks(folder: string): Found | undefined {
  const provenance = readProvenance(folder);
  if (!provenance) return undefined;
  const { kind, sources, options } = provenance;
  const links = new Links(folder, provenance.links);
  const stored = new Map(provenance.links.map((link) => [link.path, link]));
  const needed = new Set(neededPaths(provenance, links));
  return {
    kind,
    links: pathsIn([sources, options]).map((path) => ({
      stored: stored.get(path) ?? { path },
      target: links.follow(path),
      isNeeded: needed.has(path),
    })),
  };
}

function neededPaths({ kind, sources, options }: Provenance, links: Links): string[] {
  // Its photos are packed with it.
  if (kind === 'dataset') return [];
  const isPhotoFolder = (path: string): boolean => isFolder(links.place(path)) && !isTextDb(links.place(path));
  const read = KINDS_THAT_READ_THEIR_SOURCES.includes(kind)
    ? sources
    : options.model
      ? sources.filter(isPhotoFolder)
      : [];
  return pathsIn([read, options.images, options.photos, options.model]);
}

function planLinks(path: string): Found | undefined {
  if (!isPlanFile(path)) return undefined;
  const { datasets, links } = readPlan(path);
  const places = databasesOf({ datasets });
  const recorded = databasesOf(readStoredPlan(path));
  const held = new Map<string, HeldLink>();
  for (const [position, db] of recorded.entries()) {
    const stored = parseLinks(links).find((link) => link.path === db) ?? { path: db };
    held.set(db, { stored, target: followPlanLinks(path, links, [places[position]])[0], isNeeded: true });
  }
  return { kind: 'plan', links: [...held.values()] };
}

/** A function from a file or folder on disk to its path in the package, by whichever symbolic link it was reached. */
export function packagePaths({ files }: Contents): (path: string) => string | undefined {
  const realFolders = new Map<string, string>();
  const packed = new Map<string, string>();
  function realFolder(path: string, folder: string): string {
    if (!realFolders.has(folder)) realFolders.set(folder, realPath(folder));
    const real = realFolders.get(folder) as string;
    if (path !== '.' && !packed.has(real)) {
      packed.set(real, path);
      realFolder(posix.dirname(path), dirname(folder));
    }
    return real;
  }
  for (const [path, source] of files) {
    packed.set(join(realFolder(posix.dirname(path), dirname(source)), basename(source)), path);
    if (!path.includes('/')) packed.set(realPath(source), path);
  }
  return (path) => packed.get(join(realPath(dirname(path)), basename(path))) ?? packed.get(realPath(path));
}
