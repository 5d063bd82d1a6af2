// Finds the keys to which several image names lead, over all threads.
import { someOf } from '../../base/wording.ts';
import { KeyTable, packKeys } from '../../formats/text/key-table.ts';
import { distinctKeys, pairId, type NamedKey } from '../images/distinct-keys.ts';
import { imageKey, isBareId, parseImageName } from '../images/image-names.ts';
import { MATCH_WAYS, type MatchCounts } from '../images/match-ways.ts';
import { setOf, setOfStem, type NameMatch } from '../images/name-index.ts';

/** A name that took a key, and how, if it was looked up in an image DB. */
export interface Claim extends NamedKey, Partial<Omit<NameMatch, 'key'>> {
  /** For a name that is only a number: the prefix among whose images it counts. */
  numberIn?: string;
}

export interface Claims {
  named: Claim[];
  /** Without an image DB, bare numbers by prefix. They are too many to name one by one, and seldom matter. */
  numbered: Map<string, number[]>;
}

/** By `pairId`: another key for the name, or why it may have none. */
export type Verdicts = Map<string, string | { refusal: string }>;

export class ImageClaims {
  /** Each key, and in the same row the first name that took it, as `storedName` gives it. */
  readonly #keys = new KeyTable();
  readonly #names = new KeyTable();
  /** By row, the first claims in full, if they were looked up in an image DB. */
  readonly #matched: Claim[] = [];
  /** The keys that several names took, with those names. */
  readonly #contested = new Map<string, Map<string, Claim>>();
  readonly #numbered: [prefix: string, ids: Float64Array][] = [];

  add({ named, numbered }: Claims): void {
    this.#addAll(named);
    for (const [prefix, ids] of numbered) this.#numbered.push([prefix, Float64Array.from(ids)]);
  }

  get counts(): MatchCounts {
    const counts = Object.fromEntries(MATCH_WAYS.map((way) => [way, 0])) as MatchCounts;
    for (const { way } of this.#matched) if (way) counts[way]++;
    return counts;
  }

  /** Without an image DB: keys of their own for the names that met at one. */
  renames(prefix: string | undefined): Verdicts {
    if (this.#keys.count > 0) {
      for (const [numberIn, ids] of this.#numbered.splice(0)) {
        for (const id of ids) {
          const key = imageKey(numberIn, id);
          if (this.#keys.has(key)) this.#addAll([{ key, name: String(id), numberIn }]);
        }
      }
    }
    return distinctKeys(this.#rivals().flat(), prefix);
  }

  /** With an image DB: a key stays only with the one name that is its own. */
  refusals(): Verdicts {
    const verdicts: Verdicts = new Map();
    for (const rivals of this.#rivals()) {
      const [best, next] = rivals.filter(({ way }) => way === 'name').sort((a, b) => (b.depth ?? 0) - (a.depth ?? 0));
      const owner = best?.depth === next?.depth ? undefined : best;
      const names = someOf(rivals.map(shownName).sort());
      const refusal = owner
        ? `is not in the image DB: ${owner.key} is the image of ${shownName(owner)}`
        : `cannot be told from another: ${names} all lead to ${rivals[0].key}`;
      for (const claim of rivals) if (claim !== owner) verdicts.set(pairId(claim), { refusal });
    }
    const claims = [...this.#matched, ...this.#contested.values().flatMap((named) => named.values())];
    for (const claim of inOtherFolders(claims.filter(({ name }) => name.includes('/')))) {
      const where = claim.otherFolder ? `the folder ${claim.otherFolder}` : 'another folder';
      const refusal = `is not in the image DB: ${claim.key} is from ${where}`;
      if (!verdicts.has(pairId(claim))) verdicts.set(pairId(claim), { refusal });
    }
    return verdicts;
  }

  /** Frees what only `add` and `renames` need. */
  close(): void {
    this.#keys.close();
    this.#names.close();
  }

  #addAll(claims: Claim[]): void {
    let next = this.#keys.count;
    const rows = this.#keys.addAll(packKeys(claims.map(({ key }) => key)));
    const isFirst = claims.map((_, index) => rows[index] === next && ++next > 0);
    const firsts = claims.filter((_, index) => isFirst[index]);
    this.#names.pushAll(packKeys(firsts.map(storedName)));
    for (const claim of firsts) if (claim.way) this.#matched.push(claim);
    claims.forEach((claim, index) => isFirst[index] || this.#contest(claim, rows[index]));
  }

  #contest(claim: Claim, row: number): void {
    const stored = this.#names.at(row);
    if (stored === storedName(claim).toWellFormed()) return;
    const [numberIn, ...name] = stored.split('\0');
    const first = this.#matched.at(row) ?? { key: claim.key, name: name.join('\0'), numberIn: numberIn || undefined };
    if (shownName(first) === shownName(claim)) return;
    const named = this.#contested.get(claim.key) ?? new Map([[shownName(first), first]]);
    this.#contested.set(claim.key, named.set(shownName(claim), claim));
  }

  #rivals(): Claim[][] {
    const groups = Array.from(this.#contested.values(), (named) => [...named.values()]);
    return groups.filter(
      (rivals) => rivals.length > 2 || !(isIdOf(rivals[0], rivals[1]) || isIdOf(rivals[1], rivals[0])),
    );
  }
}

/** The claims whose folder differs from their image's. That matters only if the features' folders mirror the photos'. */
function inOtherFolders(claims: Claim[]): Claim[] {
  if (claims.some(({ isWhole }) => isWhole)) return claims.filter(({ isWhole }) => isWhole === false);
  const moved = claims.filter(({ otherFolder }) => otherFolder !== undefined);
  if (moved.length === 0 || claims.some(({ depth, otherFolder }) => depth && otherFolder === undefined)) return moved;
  const folders = new Set(claims.flatMap(({ name }) => parseImageName(name).folders));
  return moved.filter(({ otherFolder = '' }) => folders.has(otherFolder));
}

function storedName({ name, numberIn = '' }: Claim): string {
  return `${numberIn}\0${name}`;
}

function shownName({ name, numberIn }: Claim): string {
  return numberIn ? `${name} of ${numberIn}` : name;
}

/** One file may call an image `42`, and another `42.jpg`. */
function isIdOf({ numberIn }: Claim, other: Claim): boolean {
  if (!numberIn || other.numberIn) return false;
  return isBareId(other.name) || setOfStem(parseImageName(other.name).stem) === setOf(numberIn);
}
