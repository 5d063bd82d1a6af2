import { counted, someOf } from '../../base/wording.ts';

const EXAMPLES_KEPT = 20;

export interface LeftOut {
  /** Completes "3 files …", such as `with no photo of that name`. */
  cause: string;
  count: number;
  /** The first few. */
  names: string[];
}

/** The files of a source that belong to no sample, by cause. */
export class LeftOutList {
  readonly #groups = new Map<string, LeftOut>();

  get entries(): LeftOut[] {
    return [...this.#groups.values()];
  }

  add(cause: string, name: string): void {
    this.merge([{ cause, count: 1, names: [name] }]);
  }

  /** Takes in the entries of another list, such as a worker's. */
  merge(entries: readonly LeftOut[]): void {
    for (const { cause, count, names } of entries) {
      const group = this.#groups.get(cause) ?? { cause, count: 0, names: [] };
      this.#groups.set(cause, group);
      group.count += count;
      group.names.push(...names.slice(0, EXAMPLES_KEPT - group.names.length));
    }
  }
}

export function formatLeftOut({ cause, count, names }: LeftOut): string {
  return `${counted(count, 'file')} ${cause}: ${someOf(names.slice(0, 3))}${count > 3 ? ', …' : ''}`;
}
