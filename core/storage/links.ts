// Links from an output to what it was made from. They survive a move, and tell when their target is no longer the same.
import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { notingConsulted } from '../base/consulted.ts';
import { BoxwoodError } from '../base/errors.ts';
import { realPath } from '../base/files.ts';
import { fingerprintOf, hasFingerprint, MOST_BYTES_READ } from './fingerprint.ts';
import { committedPath } from './staging.ts';

/** The most that the fingerprints of one output's links read, however many sources it has. */
const BYTES_FOR_ALL_LINKS = 4 * MOST_BYTES_READ;

export interface Link {
  /** Absolute, as it was when the output was written. The rest of the output names the target by this. */
  path: string;
  /** From the output's folder. */
  relative?: string;
  fingerprint?: string;
}

export type LinkState = 'found' | 'changed' | 'missing';

export interface LinkTarget {
  /** Where it is now; for a missing one, where it was. */
  path: string;
  /** Without a fingerprint, whatever is there counts as found. */
  state: LinkState;
  /** Something else that lies where the link points first, while the original is still at its old place. */
  changedBeside?: string;
}

/** The links of one output. A path that has none, as in the outputs of release 0.1.0, is looked for where it was. */
export class Links {
  readonly #folder: string;
  /** The folder as it was named, and its real path. */
  readonly #bases: string[];
  readonly #links: Map<string, Link>;
  readonly #targets = new Map<string, LinkTarget>();
  #byPlace: Map<string, Link> | undefined;

  constructor(folder: string, links: readonly Link[] = []) {
    this.#folder = resolve(folder);
    this.#bases = [this.#folder, realPath(folder)];
    this.#links = new Map(links.map((link) => [link.path, link]));
  }

  /** The output's. */
  get folder(): string {
    return this.#folder;
  }

  /** Looks beside the output first, then at the old place. Takes the recorded path, or what `place` gave for it. */
  follow(path: string): LinkTarget {
    const link = this.#linkTo(path);
    let target = this.#targets.get(link.path);
    if (!target) this.#targets.set(link.path, (target = this.#search(link)));
    return target;
  }

  /** Where `follow` leads. It reads nothing unless there are two places to choose from. */
  place(path: string): string {
    const link = this.#links.get(path);
    if (!link) return path;
    const places = this.#places(link);
    return places.length > 1 ? this.follow(path).path : (places[0] ?? path);
  }

  /** The place of a target that must be as it was. `role` completes "it is …", such as "a source of the index". */
  require(path: string, role: string, hint?: string): string {
    const target = this.follow(path);
    if (target.state === 'found') return target.path;
    const [code, what] =
      target.state === 'missing' ? (['not-found', 'is gone'] as const) : (['changed-source', 'has changed'] as const);
    throw new BoxwoodError(code, `this was ${role} ${this.#folder}, and ${what}`, { path: target.path }, { hint });
  }

  /** The place of a file that lay in a linked folder, such as a photo that a store names. */
  placeInside(path: string): string {
    for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
      if (this.#links.has(folder)) return join(this.place(folder), relative(folder, path));
    }
    return path;
  }

  /** A copy of `value` in which each linked path is its target's place. */
  resolve<T>(value: T): T {
    return this.#links.size === 0 ? value : mapStrings(value, (text) => this.place(text));
  }

  /** For an output that takes over these paths without reading them again: their places, with the old fingerprints. */
  carried(paths: unknown): Link[] {
    return pathsIn(paths).map((path) => {
      const link = this.#linkTo(path);
      return { path: this.place(link.path), fingerprint: link.fingerprint };
    });
  }

  #linkTo(path: string): Link {
    const known = this.#links.get(path);
    if (known) return known;
    this.#byPlace ??= new Map([...this.#links.values()].map((link) => [this.place(link.path), link]));
    return this.#byPlace.get(path) ?? { path };
  }

  #places({ path, relative: route }: Link): string[] {
    const beside = route === undefined ? [] : this.#bases.map((base) => resolve(base, route));
    const existing = [...new Set([...beside, path])].filter((place) => existsSync(place));
    if (existing.length < 2) return existing;
    const real = existing.map(realPath);
    return existing.filter((_, index) => real.indexOf(real[index]) === index);
  }

  #search(link: Link): LinkTarget {
    const { fingerprint } = link;
    const places = this.#places(link);
    if (places.length === 0) return { path: link.path, state: 'missing' };
    const same = places.find((place) => fingerprint === undefined || hasFingerprint(place, fingerprint));
    if (same === undefined) return { path: places[0], state: 'changed' };
    return same === places[0]
      ? { path: same, state: 'found' }
      : { path: same, state: 'found', changedBeside: places[0] };
  }
}

/** A link for each absolute path in `value`. `folder` is the output's, and may be staged. */
export function makeLinks(folder: string, value: unknown, carried: readonly Link[] = []): Link[] {
  const base = committedPath(resolve(folder));
  const realBase = committedPath(realPath(folder));
  const earlier = new Map(carried.map((link) => [link.path, link]));
  const paths = pathsIn(value).filter((path) => earlier.has(path) || existsSync(path));
  const budget = Math.min(MOST_BYTES_READ, Math.ceil(BYTES_FOR_ALL_LINKS / paths.length));
  return paths.map((path) => {
    // One of the two may have been reached through a symbolic link, such as a home folder's link to a scratch disk.
    const plain = relative(base, path);
    const real = relative(realBase, realPath(path));
    const fingerprint = earlier.has(path) ? earlier.get(path)?.fingerprint : fingerprintIfReadable(path, budget);
    return { path, relative: (stepsUp(real) < stepsUp(plain) ? real : plain) || '.', fingerprint };
  });
}

/** To be `carried`, for a target of which a smaller sample tells as much. */
export function sampledLink(path: string, budget: number): Link {
  return { path, fingerprint: fingerprintIfReadable(path, budget) };
}

/** What a file of ours holds as `links`. People edit these files. */
export function parseLinks(stored: unknown): Link[] {
  const isText = (value: unknown): boolean => value === undefined || typeof value === 'string';
  const isLink = (link: Partial<Link> | null): boolean =>
    typeof link?.path === 'string' && isText(link.relative) && isText(link.fingerprint);
  if (stored === undefined) return [];
  if (Array.isArray(stored) && stored.every(isLink)) return stored as Link[];
  throw new BoxwoodError('corrupt', 'it must be a list of links, each with a "path"', { field: 'links' });
}

/** A photo folder may hold a corner that the user cannot read. That is no reason to lose a finished build. */
function fingerprintIfReadable(path: string, budget: number): string | undefined {
  try {
    return notingConsulted(undefined, () => fingerprintOf(path, budget));
  } catch {
    return undefined;
  }
}

function stepsUp(route: string): number {
  return route.split(sep).filter((step) => step === '..').length;
}

/** The distinct absolute paths among the strings of a JSON value. */
export function pathsIn(value: unknown): string[] {
  const paths = new Set<string>();
  mapStrings(value, (text) => {
    if (text.length > 1 && isAbsolute(text)) paths.add(text);
    return text;
  });
  return [...paths];
}

function mapStrings<T>(value: T, map: (text: string) => string): T {
  if (typeof value === 'string') return map(value) as T;
  if (Array.isArray(value)) return value.map((item: unknown) => mapStrings(item, map)) as T;
  if (typeof value !== 'object' || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, map)])) as T;
}
