import { existsSync, readdirSync } from 'node:fs';
import { basename, extname, join, posix } from 'node:path';
import { imageIdOf, imageStem, isPhotoName, isPublicStem, parseImageName } from './image-names.ts';
import { NameIndex, setOfStem } from './name-index.ts';

/** The formats that can be shown. */
export const PHOTO_EXTENSIONS = ['.jpg', '.jpeg', '.png', '.webp', '.gif', '.bmp'];
/** As deep as features are searched for. */
const LEVELS_BELOW = 4;

/** Stands for the path of a photo in a dataset or a zip. */
export function packedPhoto(holder: string, name: string): string {
  return `${holder}#${name}`;
}

/** The images that might lay claim to a photo, such as those of one image DB. */
export interface NamedImages {
  nameOf(key: string): string;
  readonly nameIndex: NameIndex;
}

/** Finds an image's photo in a folder or its subfolders, as a text finds its image. A wrong photo is worse than none. */
export class PhotoFolder {
  readonly #folder: string;
  readonly #subfolders: string[] = [];
  readonly #isPacked: boolean;
  #index: NameIndex | undefined;

  /** With `packed`, it is a dataset or a zip that has photos of these names, and `find` gives a `packedPhoto`. */
  constructor(folder: string, packed?: string[]) {
    this.#folder = folder;
    this.#isPacked = packed !== undefined;
    if (!packed) return;
    this.#index = new NameIndex(packed.map((name) => [name, name]));
    this.#subfolders = [...new Set(packed.flatMap((name) => (name.includes('/') ? name.split('/', 1) : [])))];
  }

  find(key: string, images?: NamedImages): string | undefined {
    const name = images?.nameOf(key) ?? key;
    const usual = !this.#isPacked && this.#underUsualName(name);
    if (usual) return usual;

    this.#index ??= new NameIndex(this.#photosIn('', LEVELS_BELOW).map((path) => [path, path]));
    const matches = this.#index.match({ name });
    const paths = matches.map((match) => match.key);
    if (matches.length === 0) return this.#byIdAlone(name, this.#index, images);
    // Photos in several folders are several images, even if only one of them can be shown.
    if (new Set(paths.map((path) => posix.join(posix.dirname(path), imageStem(path)))).size > 1) return undefined;
    const isOwn = images ? this.#leadsOnlyTo(key, paths[0], images) : !matches[0].otherFolder;
    return isOwn ? this.#onlyShowable(paths) : undefined;
  }

  /** Where the features are filed as the photos are, the whole path counts. */
  #leadsOnlyTo(key: string, photo: string, { nameIndex }: NamedImages): boolean {
    const isAlike = this.#subfolders.some((folder) => nameIndex.hasFolder(folder));
    const [match, other] = nameIndex.match({ name: isAlike ? photo : `${basename(this.#folder)}/${photo}` });
    return match?.key === key && !other && (!isAlike || match.isWhole === true);
  }

  /** Listing 120,000 photos takes longer than a first page may. COCO's keys are in lower case, and its files are not. */
  #underUsualName(name: string): string | undefined {
    const { folders, extension } = parseImageName(name);
    const stem = imageStem(name);
    if (folders.length > 0) return undefined;
    const paths = [...new Set([stem, stem.replace(/^coco_/, 'COCO_')])]
      .flatMap((one) => (extension ? [extension] : ['.jpg', '.png']).map((ending) => one + ending))
      .filter((path) => existsSync(join(this.#folder, path)));
    return this.#onlyShowable(paths);
  }

  /** Of `IMG_0042`, a key that was made with a prefix may keep only the number. */
  #byIdAlone(name: string, index: NameIndex, images: NamedImages | undefined): string | undefined {
    const stem = imageStem(name);
    const id = imageIdOf(name);
    if (!id || !setOfStem(stem) || isPublicStem(stem)) return undefined;
    const paths = index.match({ name: id }).map((match) => match.key);
    if (paths.length !== 1 || setOfStem(imageStem(paths[0]))) return undefined;
    return images && images.nameIndex.match({ name: id }).length !== 1 ? undefined : this.#onlyShowable(paths);
  }

  #onlyShowable(paths: string[]): string | undefined {
    if (this.#isPacked) return paths.length === 1 ? packedPhoto(this.#folder, paths[0]) : undefined;
    const showable = paths.filter((path) => PHOTO_EXTENSIONS.includes(extname(path).toLowerCase()));
    return showable.length === 1 ? join(this.#folder, showable[0]) : undefined;
  }

  #photosIn(subfolder: string, levelsBelow: number): string[] {
    return readdirSync(join(this.#folder, subfolder), { withFileTypes: true }).flatMap((entry) => {
      if (entry.name.startsWith('.')) return [];
      const path = subfolder + entry.name;
      if (!entry.isDirectory()) return isPhotoName(entry.name) ? path : [];
      if (subfolder === '') this.#subfolders.push(entry.name);
      return levelsBelow > 0 ? this.#photosIn(`${path}/`, levelsBelow - 1) : [];
    });
  }
}
