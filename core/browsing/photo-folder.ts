import { existsSync, readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { imageIdOf, imageStem } from '../images/image-names.ts';

export const PHOTO_EXTENSIONS = ['.jpg', '.jpeg', '.png', '.webp', '.gif', '.bmp'];

/** Finds an image's photo in a folder or its subfolders: by name in any case, and failing that by id. */
export class PhotoFolder {
  readonly #byStem = new Map<string, string>();
  /** Null where several photos have the id, since a wrong photo is worse than none. */
  readonly #byId = new Map<string, string | null>();
  readonly #folder: string;
  #isScanned = false;

  constructor(folder: string) {
    this.#folder = folder;
  }

  find(key: string): string | undefined {
    if (!this.#isScanned) {
      const usual = this.#underUsualName(imageStem(key));
      if (usual) return usual;
      this.#scan(this.#folder, 1);
      this.#isScanned = true;
    }
    return this.#byStem.get(imageStem(key).toLowerCase()) ?? this.#byId.get(imageIdOf(key) ?? '') ?? undefined;
  }

  /** Listing 120,000 photos takes longer than a first page may. COCO's keys are in lower case, and its files are not. */
  #underUsualName(stem: string): string | undefined {
    return [stem, stem.replace(/^coco_/, 'COCO_')]
      .flatMap((name) => ['.jpg', '.png'].map((extension) => join(this.#folder, name + extension)))
      .find((path) => existsSync(path));
  }

  #scan(folder: string, levelsBelow: number): void {
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name.startsWith('.')) continue;
      const path = join(folder, entry.name);
      if (PHOTO_EXTENSIONS.includes(extname(entry.name).toLowerCase())) {
        this.#byStem.set(imageStem(entry.name).toLowerCase(), path);
        const id = imageIdOf(entry.name);
        if (id) this.#byId.set(id, this.#byId.has(id) ? null : path);
      } else if (entry.isDirectory() && levelsBelow > 0) this.#scan(path, levelsBelow - 1);
    }
  }
}
