// A dataset is settled while it is as the recipe's last whole run left it. Then no step need run on its account, though
// a later step may have changed what an earlier one read.
import { photosOf, stateOf } from './dataset-steps.ts';
import type { History } from './history.ts';
import type { RecipeStep } from './recipe.ts';

export class SettledDatasets {
  readonly #history: History;
  readonly #recipe: unknown;
  readonly #isSettled = new Map<string, boolean>();
  readonly #photos = new Map<string, Awaited<ReturnType<typeof photosOf>>>();

  constructor(history: History, steps: RecipeStep[]) {
    this.#history = history;
    this.#recipe = steps.map(({ operation, input: { threads: _threads, force: _force, ...options } }) => [
      operation.name,
      options,
    ]);
  }

  async areSettled(folders: string[]): Promise<boolean> {
    for (const folder of folders) {
      if (this.#isSettled.has(folder)) continue;
      this.#isSettled.set(folder, this.#history.settledPrint(folder) === (await this.#printOf(folder)));
    }
    return folders.every((folder) => this.#isSettled.get(folder));
  }

  /** Before a step that writes. A run that is killed after it must not find them settled. */
  async unsettle(folders: string[]): Promise<void> {
    for (const folder of folders) this.#isSettled.set(folder, false);
    await this.#history.settle(folders.map((path) => ({ path })));
  }

  /** At the end of a whole run. */
  async settle(): Promise<void> {
    const settled: { path: string; print: string }[] = [];
    for (const [path, isSettled] of this.#isSettled) {
      if (!isSettled) settled.push({ path, print: await this.#printOf(path) });
    }
    await this.#history.settle(settled);
  }

  /** Looked at once a run, since a folder may hold millions. */
  async photosOf(folders: string[]): Promise<{ places: string[]; prints: string[] }> {
    const all = [];
    for (const folder of folders) {
      const key = this.#history.fingerprint(null, [folder]);
      const photos = this.#photos.get(key) ?? (await photosOf(folder));
      this.#photos.set(key, photos);
      all.push(photos);
    }
    return { places: all.flatMap(({ places }) => places), prints: all.map(({ print }) => print) };
  }

  async #printOf(folder: string): Promise<string> {
    return this.#history.fingerprint([this.#recipe, await stateOf(folder)], [folder]);
  }
}
