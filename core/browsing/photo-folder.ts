import { readdirSync } from 'node:fs';
import { extname, join } from 'node:path';
import { imageIdOf, imageStem } from '../images/image-names.ts';

export const PHOTO_EXTENSIONS = ['.jpg', '.jpeg', '.png', '.webp', '.gif', '.bmp'];

/** Finds an image's photo in a folder or its subfolders: by name in any case, and failing that by id. */
export class PhotoFolder {
  readonly #byStem = new Map<string, string>();
  /** Null where several photos have the id, since a wrong photo is worse than none. */
  readonly #byId = new Map<string, string | null>();

  constructor(folder: string) {
    this.#scan(folder, 1);
  }

  find(key: string): string | undefined {
    return this.#byStem.get(imageStem(key).toLowerCase()) ?? this.#byId.get(imageIdOf(key) ?? '') ?? undefined;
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
