// From how an annotation names its image to the image's key.
import { BoxwoodError } from '../base/errors.ts';
import { someOf } from '../base/wording.ts';
import { imageIdOf, imageKey, imageStem } from '../images/image-names.ts';

const DIGITS = /^\d+$/;

export interface ImageReference {
  id: string;
  fileName?: string;
  /** What the source says about the image's set, such as `coco_val2014`. */
  prefix: string;
  /** The id is no number, and follows the prefix as it is. */
  isLiteral?: boolean;
}

export interface ImageNaming {
  /** Overrides what sources say. */
  prefix?: string;
  imageDb?: { path: string; keys: string[] };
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
  #aliases: Map<string, string[]> | undefined;

  constructor(naming: ImageNaming) {
    this.#naming = naming;
    this.#keys = new Set(naming.imageDb?.keys);
  }

  resolve({ id, fileName, prefix, isLiteral }: ImageReference): string {
    const key = isLiteral ? `${this.#naming.prefix ?? prefix}_${id}.npz` : this.#usualKey(id, fileName, prefix);
    const { imageDb } = this.#naming;
    if (!imageDb || this.#keys.has(key)) return key;

    const stem = imageStem(fileName ?? id);
    const number = imageIdOf(stem);
    // By id too, because the 2017 splits of COCO reuse the images of 2014.
    const found = this.#withAlias(stem.toLowerCase()) ?? (number === undefined ? undefined : this.#withAlias(number));
    if (found?.length === 1) return found[0];
    const image = `its image, ${fileName ?? id},`;
    if (found) {
      throw new BoxwoodError('ambiguous', `${image} could be ${someOf(found)}; choose with --split or --prefix`);
    }
    const hint = 'Name the image DB that holds it, or leave such texts out with --skip-bad.';
    throw new BoxwoodError('missing-image', `${image} is not in ${imageDb.path}`, {}, { hint });
  }

  /** What comes before the 12 digits, if that is all there is to naming an image of this prefix by its id. */
  usualLead(sourcePrefix: string): string | undefined {
    const lead = /^(.*_)0{12}\.npz$/.exec(this.#usualKey('0', undefined, sourcePrefix))?.[1];
    return this.#naming.imageDb ? undefined : lead;
  }

  #usualKey(id: string, fileName: string | undefined, sourcePrefix: string): string {
    const { prefix } = this.#naming;
    if (fileName === undefined && DIGITS.test(id)) return imageKey(prefix ?? sourcePrefix, id);
    const stem = imageStem(fileName ?? id);
    const number = imageIdOf(stem) ?? (DIGITS.test(id) ? id : undefined);
    if (prefix) return number === undefined ? `${prefix}_${stem}.npz` : imageKey(prefix, number);
    if (DIGITS.test(stem)) return imageKey(sourcePrefix, stem);
    return `${stem.startsWith('COCO_') ? stem.toLowerCase() : stem}.npz`;
  }

  /** The keys with this stem or id. */
  #withAlias(alias: string): string[] | undefined {
    if (!this.#aliases) {
      this.#aliases = new Map();
      for (const key of this.#keys) {
        for (const name of new Set([imageStem(key).toLowerCase(), imageIdOf(key)])) {
          if (name === undefined) continue;
          if (!this.#aliases.get(name)?.push(key)) this.#aliases.set(name, [key]);
        }
      }
    }
    return this.#aliases.get(alias);
  }
}
