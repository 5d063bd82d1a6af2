// Lines and rows of a source that are no items, such as a header. A build lists them, so that every line is accounted for.
import type { Place } from './errors.ts';
import { counted, someOf } from './wording.ts';

export interface PassedOver {
  /** Such as `header` or `blank`. */
  cause: string;
  path: string;
  unit: 'line' | 'row';
  count: number;
  /** The first and the last number of each run. */
  ranges: [number, number][];
}

export class PassedOverList {
  readonly #groups = new Map<string, PassedOver>();

  get entries(): PassedOver[] {
    return [...this.#groups.values()];
  }

  add(cause: string, { path = '', line, row = 0 }: Place): void {
    const number = line ?? row;
    this.merge([{ cause, path, unit: line === undefined ? 'row' : 'line', count: 1, ranges: [[number, number]] }]);
  }

  /** Takes in the entries of another list, such as a worker's. */
  merge(entries: readonly PassedOver[]): void {
    for (const entry of entries) {
      const key = `${entry.cause}\0${entry.unit}\0${entry.path}`;
      const group = this.#groups.get(key) ?? { ...entry, count: 0, ranges: [] };
      this.#groups.set(key, group);
      group.count += entry.count;
      for (const [first, last] of entry.ranges) {
        const previous = group.ranges.at(-1);
        if (previous?.[1] === first - 1) previous[1] = last;
        else group.ranges.push([first, last]);
      }
    }
  }
}

/** One line for each cause and file, for a build's summary. Undefined if nothing was passed over. */
export function formatPassedOver(entries: readonly PassedOver[]): string | undefined {
  const line = ({ cause, path, unit, count, ranges }: PassedOver): string => {
    const numbers = ranges.map(([first, last]) => (first === last ? `${first}` : `${first}–${last}`));
    return `${counted(count, unit)}, ${cause}: ${someOf(numbers)} of ${path.split('/').at(-1)}`;
  };
  return entries.map(line).join('\n') || undefined;
}
