import type { ClassList } from '../../../core/tools/browsing/image-list.ts';
import { Loader } from '../../shared/loader.svelte.ts';
import { query } from '../../state/bridge.ts';
import { saveSetting, setting } from '../../state/settings.ts';
import { pickPaths } from '../../state/system.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** An image DB's class names, from the vocabulary that was attached or found. Create it while a component initialises. */
export class ClassNames {
  readonly list: Loader<ClassList>;
  readonly #path: string;
  #attached = $state<string>();

  constructor(path: string) {
    this.#path = path;
    this.#attached = setting(`class-names:${path}`);
    this.list = new Loader((signal) => query('lookup classes', { path, vocabulary: this.#attached }, signal));
  }

  get names(): readonly string[] {
    return this.list.value?.names ?? [];
  }

  /** A file that cannot be read is reported, and the names stay as they were. */
  async attach(): Promise<void> {
    const [vocabulary] = await pickPaths({ pick: 'file', title: 'Choose the class names, one to a line' });
    if (!vocabulary) return;
    try {
      await query('lookup classes', { path: this.#path, vocabulary });
    } catch (error) {
      return workbench.report(error);
    }
    saveSetting(`class-names:${this.#path}`, (this.#attached = vocabulary));
    this.list.retry();
  }
}
