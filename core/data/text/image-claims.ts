// Finds the keys to which several image names lead, over all threads.
import { someOf } from '../../base/wording.ts';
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
  readonly #first = new Map<string, Claim>();
  /** The keys that several names took, with those names. */
  readonly #contested = new Map<string, Map<string, Claim>>();
  readonly #numbered: [prefix: string, ids: Float64Array][] = [];

  add({ named, numbered }: Claims): void {
    for (const claim of named) this.#add(claim);
    for (const [prefix, ids] of numbered) this.#numbered.push([prefix, Float64Array.from(ids)]);
  }

  get counts(): MatchCounts {
    const counts = Object.fromEntries(MATCH_WAYS.map((way) => [way, 0])) as MatchCounts;
    for (const { way } of this.#first.values()) if (way) counts[way]++;
    return counts;
  }

  /** Without an image DB: keys of their own for the names that met at one. */
  renames(prefix: string | undefined): Verdicts {
    if (this.#first.size > 0) {
      for (const [numberIn, ids] of this.#numbered.splice(0)) {
        for (const id of ids) {
          const key = imageKey(numberIn, id);
          if (this.#first.has(key)) this.#add({ key, name: String(id), numberIn });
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
    const claims = [...this.#first.values(), ...this.#contested.values().flatMap((named) => named.values())];
    for (const claim of inOtherFolders(claims.filter(({ name }) => name.includes('/')))) {
      const where = claim.otherFolder ? `the folder ${claim.otherFolder}` : 'another folder';
      const refusal = `is not in the image DB: ${claim.key} is from ${where}`;
      if (!verdicts.has(pairId(claim))) verdicts.set(pairId(claim), { refusal });
    }
    return verdicts;
  }

  #add(claim: Claim): void {
    const first = this.#first.get(claim.key);
    if (!first) return void this.#first.set(claim.key, claim);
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

function shownName({ name, numberIn }: Claim): string {
  return numberIn ? `${name} of ${numberIn}` : name;
}

/** One file may call an image `42`, and another `42.jpg`. */
function isIdOf({ numberIn }: Claim, other: Claim): boolean {
  if (!numberIn || other.numberIn) return false;
  return isBareId(other.name) || setOfStem(parseImageName(other.name).stem) === setOf(numberIn);
}
