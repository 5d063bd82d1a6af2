// Which of many images a name stands for: a text's image among keys, or a key's among photos.
import { imageIdOf, imageStem, isPublicStem, parseImageName, sharedDepth, type ImageName } from './image-names.ts';
import type { MatchWay } from './match-ways.ts';

const DIGITS = /^\d+$/;
/** So many images of one alias are kept, once they have been fetched. */
const MANY_NAMESAKES = 32;

export interface NameQuery {
  name: string;
  /** The prefix of the keys among which the name's number counts, if that is known. */
  prefix?: string;
  /** The key that the name would have by itself, unless that rests on a guess. */
  key?: string;
}

export interface NameMatch {
  key: string;
  way: MatchWay;
  /** How much of the two paths agrees. */
  depth: number;
  /** Whether the name has all the folders that tell the image from others, and no more. */
  isWhole?: boolean;
  /** The image's folder, where the name has another in its place. */
  otherFolder?: string;
}

interface Entry extends ImageName {
  key: string;
  /** The set that --prefix put it in. */
  keySet?: string;
}

/** Prefixes whose numbers mean the same images give the same text. The splits of COCO share their ids; CC3M's do not. */
export function setOf(prefix: string): string {
  const name = prefix.toLowerCase().replace(/_$/, '');
  if (/(^|_)(ms)?coco(\d{4})?(_|$)|^(train|val|test)201[457]$/.test(name)) return 'coco';
  if (/^flickr(_?(30|8)k)?(_|$)/.test(name)) return 'flickr';
  return name.replace(/^cc(3m)?_/, 'gcc_');
}

/** The set of a stem that ends in an id as keys and public sets write it. `dog_2` has none. */
export function setOfStem(stem: string): string | undefined {
  const lead = (isPublicStem(stem) ? /^(.+)_\d+$/ : /^(.+)_\d{12}$/).exec(stem)?.[1];
  return lead && setOf(lead);
}

/** Of a folder such as `val_features`. One with a year is COCO's, whose splits share their images. */
function splitOf(folder: string): string | undefined {
  const words = [...folder.toLowerCase().matchAll(/(?<![a-z])(train|val|test)(?:ing|id|idation)?(?![a-z]|20\d\d)/g)];
  return words.length === 1 ? words[0][1] : undefined;
}

const folded = (text: string): string => text.normalize().toLowerCase();

/** The texts by which a name and its images find each other. */
export function aliasesOf({ stem }: ImageName): [byStem: string, byId: string | undefined] {
  return [folded(stem), imageIdOf(stem)];
}

type Images = Iterable<[key: string, name: string]>;

function entryOf(key: string, parsed: ImageName): Entry {
  return { key, keySet: setOfStem(imageStem(key)), ...parsed };
}

export class NameIndex {
  readonly #fetch: ((alias: string) => Images) | undefined;
  readonly #byStem = new Map<string, Entry[]>();
  readonly #byId = new Map<string, Entry[]>();
  readonly #folders = new Set<string>();
  /** The folders that lie above all the images, and so tell none from another. */
  #above: string[] | undefined;
  #isAllBare = true;
  /** What comes before the number in names of no known set, up to the second that differs. */
  readonly #leads = new Set<string>();

  /** For images that were added but not held, `fetch` gives at least those with an alias, in the order that they came. */
  constructor(images: Images, fetch?: (alias: string) => Images) {
    this.#fetch = fetch;
    for (const [key, name] of images) this.add(key, name);
  }

  /** Where the images are too many to hold, `isAsked` says which aliases the coming queries have. */
  add(key: string, name: string, isAsked?: (alias: string) => boolean): void {
    const parsed = parseImageName(name);
    const { folders, stem } = parsed;
    for (const folder of folders) this.#folders.add(folded(folder));
    if (this.#above?.length !== 0) this.#above = folders.slice(0, sharedDepth([this.#above ?? folders, folders]));
    this.#isAllBare &&= DIGITS.test(stem);
    if (this.#leads.size < 2 && !setOfStem(stem)) this.#leads.add(stem.replace(/\d+$/, ''));
    const [byStem, byId] = aliasesOf(parsed);
    if (isAsked && !isAsked(byStem) && !(byId !== undefined && isAsked(byId))) return;
    const entry = entryOf(key, parsed);
    if (!this.#byStem.get(byStem)?.push(entry)) this.#byStem.set(byStem, [entry]);
    if (byId !== undefined && !this.#byId.get(byId)?.push(entry)) this.#byId.set(byId, [entry]);
  }

  get #top(): number {
    return this.#above?.length ?? 0;
  }

  /** The names of no known set differ only in their numbers, as `IMG_1` and `IMG_2` do. */
  get #isOneSeries(): boolean {
    return this.#leads.size === 1;
  }

  /** None, the one match, or the several that fit equally well. */
  match(query: NameQuery): NameMatch[] {
    const name = parseImageName(query.name);
    const sameStem = DIGITS.test(name.stem) ? undefined : this.#withAlias(0, folded(name.stem));
    const all = sameStem ?? this.#withId(name.stem).filter((entry) => this.#sharesId(entry, name.stem, query.prefix));
    // The folders can rule out a lone match, but never turn several matches into one.
    const [entry, ...others] = narrowed(all, name, query.key);
    if (!entry) return [];
    return [entry, ...others].flatMap((one) => {
      const match = this.#judge(one, name, query);
      return others.length === 0 && this.#isElsewhere(one, name) ? [] : [match];
    });
  }

  hasFolder(folder: string): boolean {
    return this.#folders.has(folded(folder));
  }

  /** Keys that resemble a name without being its own, for a message. */
  near(name: string): string[] {
    const { stem } = parseImageName(name);
    return (this.#withAlias(0, folded(stem)) ?? this.#withId(stem)).map(({ key }) => key);
  }

  #withId(stem: string): Entry[] {
    const id = imageIdOf(stem);
    return (id === undefined ? undefined : this.#withAlias(1, id)) ?? [];
  }

  /** `kind` is the alias's place in `aliasesOf`. */
  #withAlias(kind: 0 | 1, alias: string): Entry[] | undefined {
    const held = kind === 0 ? this.#byStem : this.#byId;
    if (!this.#fetch || held.has(alias)) return held.get(alias);
    const fetched = Array.from(this.#fetch(alias), ([key, name]) => entryOf(key, parseImageName(name)));
    const entries = fetched.filter((entry) => aliasesOf(entry)[kind] === alias);
    if (fetched.length >= MANY_NAMESAKES && entries.length > 0) held.set(alias, entries);
    return entries.length > 0 ? entries : undefined;
  }

  /** Whether two stems that end in the same number mean the same by it. */
  #sharesId({ stem: other, keySet }: Entry, stem: string, prefix: string | undefined): boolean {
    const wanted = prefix && setOf(prefix);
    const otherSet = setOfStem(other);
    const isOtherBare = DIGITS.test(other);
    if (DIGITS.test(stem) && !isOtherBare && !otherSet && !this.#isOneSeries) return false;
    if (DIGITS.test(stem)) return !wanted || (isOtherBare && !keySet) || wanted === keySet || wanted === otherSet;
    if (isOtherBare && !keySet) return this.#isAllBare || isPublicStem(stem);
    // An image that was called `cat_2` is not `dog_2`, whatever prefix both were given.
    const set = isOtherBare ? keySet : otherSet;
    const ownSet = setOf(stem.replace(/[_-]\d+$/, ''));
    return set !== undefined && (set === ownSet || (set === wanted && set === keySet));
  }

  /** Where the two paths part, the name's folder is one that holds other images, or is of another split. */
  #isElsewhere({ folders }: Entry, name: ImageName): boolean {
    const depth = sharedEnd(folders, name.folders);
    const own = name.folders.at(-depth - 1);
    if (own === undefined || (depth > 0 && depth === folders.length)) return false;
    const split = splitOf(own);
    const otherSplit = splitOf(folders.at(-depth - 1) ?? '');
    return this.#folders.has(folded(own)) || (split !== undefined && (otherSplit ?? split) !== split);
  }

  #judge(entry: Entry, name: ImageName, query: NameQuery): NameMatch {
    const { key, folders, stem, extension } = entry;
    const shared = sharedEnd(folders, name.folders);
    const isWhole = shared === name.folders.length && folders.length - shared <= this.#top;
    const match = { key, isWhole, depth: shared + Number(isWhole) };
    const parts = shared < name.folders.length && (shared === 0 || folders.length - shared > this.#top);
    const otherFolder = parts ? folders.at(-shared - 1) : undefined;
    const isUsual = key === query.key && (DIGITS.test(name.stem) || isPublicStem(name.stem));
    const isNumbered = setOfStem(stem) ?? (DIGITS.test(stem) && entry.keySet);
    if (folded(stem) !== folded(name.stem) && !(isUsual && isNumbered)) {
      const sets = [setOfStem(stem) ?? entry.keySet, setOfStem(name.stem) ?? setOf(query.prefix ?? '')];
      return { ...match, otherFolder, way: sets.every((set) => set === 'coco') ? 'cocoSplit' : 'id' };
    }
    if (otherFolder !== undefined || (shared === 0 && !isWhole)) return { ...match, otherFolder, way: 'folder' };
    if (stem !== name.stem && !isUsual) return { ...match, way: 'letterCase' };
    const isOtherFormat = extension !== '' && name.extension !== '' && extension !== name.extension;
    return { ...match, way: isOtherFormat ? 'extension' : 'name' };
  }
}

/** Each step keeps the entries that agree with the name in one more respect, if there are any. */
function narrowed(entries: Entry[], name: ImageName, key: string | undefined): Entry[] {
  if (entries.length < 2) return entries;
  let left = entries;
  const prefer = (test: (entry: Entry) => boolean): void => {
    const kept = left.filter(test);
    if (kept.length > 0) left = kept;
  };
  const depth = left.reduce((most, { folders }) => Math.max(most, sharedEnd(folders, name.folders)), 0);
  prefer(({ folders }) => sharedEnd(folders, name.folders) === depth);
  const above = ({ folders }: Entry): string[] => folders.slice(0, folders.length - depth);
  const top = sharedDepth(left.map(above));
  // `1.jpg` prefers `1.jpg` to `a/1.jpg`, but cannot choose between `a/1.jpg` and `b/1.jpg`.
  if (!left.some((entry) => above(entry).length === top)) return left;
  prefer((entry) => above(entry).length === top);
  prefer(({ stem }) => stem === name.stem);
  prefer(({ extension }) => extension === name.extension);
  prefer(({ extension }) => folded(extension) === folded(name.extension));
  prefer((entry) => entry.key === key);
  return left;
}

/** How many folders, from the innermost, two paths have in common. */
function sharedEnd(a: string[], b: string[]): number {
  let depth = 0;
  while (depth < Math.min(a.length, b.length) && a.at(-depth - 1) === b.at(-depth - 1)) depth++;
  return depth;
}
