// From how an annotation names its image to the image's key. Each thread has a resolver, and sees only some of the
// names: whether two of them meet at one key is settled in image-claims.ts.
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import { isDistinctKey, keysWithFolders, pairId } from '../images/distinct-keys.ts';
import { imageIdOf, imageKey, imageStem, isBareId, isPublicStem, parseImageName } from '../images/image-names.ts';
import { plainImageName, usualKey, withPrefix } from '../images/image-names.ts';
import { NameIndex, type NameMatch } from '../images/name-index.ts';
import { sourceNameOf, type SourceNames } from '../images/source-names.ts';
import type { Claim, Claims, Verdicts } from './image-claims.ts';

const DIGITS = /^\d+$/;
/** For numbers of which nothing says what set they are from. */
export const GUESSED_PREFIX = 'coco_val2014';
/** A name that was forgotten is claimed again, which changes nothing. */
const MOST_REMEMBERED = 1 << 18;
const MISSING_HINT = 'Name the image DB that holds it, or leave such texts out with --skip-bad.';

export interface ImageReference {
  id: string;
  fileName?: string;
  /** What the source says about the image's set, such as `coco_val2014`. Empty if it says nothing. */
  prefix: string;
  /** The id is no number, and follows the prefix as it is. */
  isLiteral?: boolean;
}

export interface ImageNaming {
  /** Overrides what sources say. */
  prefix?: string;
  imageDb?: {
    path: string;
    keys: string[];
    names?: SourceNames;
    /** Its keys were made from its photos' own names. */
    isExtracted?: boolean;
    /** By key, where the DB was extracted from the dataset that the texts are from. */
    photoNames?: Map<string, string>;
  };
  /** From an earlier pass over all the texts. */
  verdicts?: Verdicts;
}

/** test-dev shares the images of test2015. */
export function cocoPrefix(split: string): string {
  const name = split
    .toLowerCase()
    .replace(/^coco_/, '')
    .replace('test-dev', 'test');
  return `coco_${name}${/^(train|val)$/.test(name) ? '2014' : name === 'test' ? '2015' : ''}`;
}

export class ImageResolver {
  readonly #naming: ImageNaming;
  readonly #keys: Set<string>;
  readonly #resolved = new Map<string, string>();
  readonly #keysByPhoto: Map<string, string> | undefined;
  #claims: Claims = { named: [], numbered: new Map() };
  #index: NameIndex | undefined;

  constructor(naming: ImageNaming) {
    this.#naming = naming;
    this.#keys = new Set(naming.imageDb?.keys);
    const photoNames = naming.imageDb?.photoNames;
    this.#keysByPhoto = photoNames && new Map(Array.from(photoNames, ([key, name]) => [name, key]));
  }

  resolve(reference: ImageReference): string {
    const { id, fileName, prefix } = reference;
    const { imageDb, verdicts } = this.#naming;
    if (!imageDb && !verdicts && isNumber(reference)) {
      this.#numbersOf(prefix).push(Number(id));
      return imageKey(this.#prefixFor(prefix), id);
    }
    const asked = `${prefix}\0${id}\0${fileName ?? ''}`;
    if (this.#resolved.size > MOST_REMEMBERED) this.#resolved.clear();
    let key = this.#resolved.get(asked);
    if (key === undefined) this.#resolved.set(asked, (key = this.#claim(reference)));
    return key;
  }

  /** The names that were resolved since the last call. */
  takeClaims(): Claims {
    const claims = this.#claims;
    this.#claims = { named: [], numbered: new Map() };
    return claims;
  }

  /** For a caller that names these images itself: what comes before the 12 digits, if that is all there is to it. */
  claimUsual(sourcePrefix: string, ids: Float64Array): string | undefined {
    if (this.#naming.imageDb ?? this.#naming.verdicts) return undefined;
    const numbers = this.#numbersOf(sourcePrefix);
    for (const id of ids) numbers.push(id);
    return /^(.*_)0{12}\.npz$/.exec(imageKey(this.#prefixFor(sourcePrefix), 0))?.[1];
  }

  #prefixFor(sourcePrefix: string): string {
    return this.#naming.prefix ?? (sourcePrefix || GUESSED_PREFIX);
  }

  #numbersOf(sourcePrefix: string): number[] {
    const { numbered } = this.#claims;
    const prefix = this.#prefixFor(sourcePrefix);
    if (!numbered.has(prefix)) numbered.set(prefix, []);
    return numbered.get(prefix) as number[];
  }

  #claim(reference: ImageReference): string {
    const { id, fileName, prefix } = reference;
    const usual = this.#usualKey(reference);
    const claim: Claim = isNumber(reference)
      ? { key: usual, name: imageIdOf(id) as string, numberIn: this.#prefixFor(prefix) }
      : { key: usual, name: plainImageName(fileName ?? id) };
    if (this.#naming.imageDb) Object.assign(claim, this.#find(reference, usual));
    const verdict = this.#naming.verdicts?.get(pairId(claim));
    if (typeof verdict === 'object') {
      const hint = 'Give each image features under its own name, or leave such texts out with --skip-bad.';
      throw new BoxwoodError('ambiguous', `its image, ${fileName ?? id}, ${verdict.refusal}`, {}, { hint });
    }
    claim.key = verdict ?? claim.key;
    this.#claims.named.push(claim);
    return claim.key;
  }

  #usualKey({ id, fileName, prefix: sourcePrefix, isLiteral }: ImageReference): string {
    const { prefix } = this.#naming;
    const name = fileName ?? id;
    if (isLiteral) return withPrefix(prefix ?? sourcePrefix, id);
    if (isBareId(name)) return imageKey(this.#prefixFor(sourcePrefix), imageStem(name));
    return prefix && DIGITS.test(id) && imageIdOf(name) === undefined ? imageKey(prefix, id) : usualKey(name, prefix);
  }

  #find(reference: ImageReference, usual: string): NameMatch {
    const { path, keys, names, isExtracted } = this.#naming.imageDb as NonNullable<ImageNaming['imageDb']>;
    const name = reference.fileName ?? reference.id;
    if (this.#keysByPhoto) {
      const key = this.#keysByPhoto.get(name);
      if (key !== undefined) return { key, way: 'name', depth: Infinity };
      throw new BoxwoodError('missing-image', `its image, ${name}, is not in ${path}`, {}, { hint: MISSING_HINT });
    }
    const parsed = parseImageName(name);
    const prefix = this.#naming.prefix ?? ((isBareId(name) && reference.prefix) || undefined);
    const isGuess = isBareId(name) && !prefix;
    /** A key that the DB has, and knows no other name for. */
    const isPlain = (key: string): boolean => this.#keys.has(key) && !names?.names.has(key);
    const saysAll = reference.isLiteral ?? (isPublicStem(parsed.stem) || (isNumber(reference) && !isGuess));
    if (saysAll && isPlain(usual)) return { key: usual, way: 'name', depth: 1 };
    // A DB that was cut from another has the keys of colliding names, but not the names.
    const ownKeys = keysWithFolders(parsed, this.#naming.prefix);
    if (this.#naming.prefix && !saysAll) ownKeys.push(withPrefix(prefix, parsed.stem + parsed.extension));
    if (this.#naming.prefix && !saysAll) ownKeys.push(withPrefix(prefix, parsed.stem));
    const own = ownKeys.find(isPlain);
    if (own) return { key: own, way: 'name', depth: own.split('~').length };

    this.#index ??= new NameIndex(keys.map((key) => [key, sourceNameOf(key, names)]));
    const found = this.#index.match({ name, prefix, key: isGuess ? undefined : usual });
    // A longer key says that its name had a rival, which may be the one that is meant, and was left out.
    const hadRival = ({ key, way, otherFolder }: NameMatch): boolean =>
      (way === 'extension' || otherFolder !== undefined) && isDistinctKey(key, sourceNameOf(key, names));
    if (found.length === 1 && !(isExtracted && hadRival(found[0]))) return found[0];
    const image = `its image, ${name},`;
    if (found.length > 1) {
      const choose = parsed.folders.length === 0 && imageIdOf(name) ? '; choose with --split or --prefix' : '';
      throw new BoxwoodError('ambiguous', `${image} could be ${someOf(found.map(({ key }) => key))}${choose}`);
    }
    // COCO's layout may give a photo any name beside its id.
    if (imageIdOf(name) === undefined && imageIdOf(usual) && isPlain(usual)) return { key: usual, way: 'id', depth: 0 };
    const near = this.#index.near(name);
    const others = near.length > 0 ? `, which has only ${someOf(near)}, of another name` : '';
    const byPrefix = near.length > 0 && isBareId(name) ? ' If it is the same image, give its --prefix.' : '';
    const hint = MISSING_HINT + byPrefix;
    throw new BoxwoodError('missing-image', `${image} is not in ${path}${others}`, {}, { hint });
  }
}

function isNumber({ id, fileName, isLiteral }: ImageReference): boolean {
  return fileName === undefined && !isLiteral && DIGITS.test(id);
}
