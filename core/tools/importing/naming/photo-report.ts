import { counted, formatCount } from '../../../base/wording.ts';
import { formatMatchCounts, MATCH_WAYS, type MatchCounts } from '../../../data/images/match-ways.ts';

const WARNINGS = {
  missing: (photos, name) => `Found no file for ${photos}, such as "${name}". The samples keep the names.`,
  unplaced: (photos, name) =>
    `Found no folder with the ${photos} that the source names, such as "${name}". Give it with --photos.`,
  unclear: (photos, name) =>
    `Took no file for ${photos}, such as "${name}": the name fits several files, or another name fits the same file.`,
  outside: (photos, name) =>
    `The path of ${photos} leaves the photo folder, such as "${name}". Such a file is never read.`,
  remote: (photos, name) => `The source has only the address of ${photos}, such as "${name}". Nothing is downloaded.`,
} satisfies Record<string, (photos: string, name: string) => string>;

export type Absence = keyof typeof WARNINGS;

/** What became of the photos that sources name. */
export class PhotoReport {
  readonly folders = new Set<string>();
  /** Those that were not found under the very path that the source gives. */
  readonly matched = Object.fromEntries(MATCH_WAYS.map((way) => [way, 0])) as MatchCounts;
  foundCount = 0;
  readonly #absent = new Map<Absence, { count: number; name: string }>();

  addAbsent(why: Absence, name: string): void {
    const entry = this.#absent.get(why) ?? { count: 0, name };
    this.#absent.set(why, entry);
    entry.count++;
  }

  get missingCount(): number {
    return this.#absent.values().reduce((sum, { count }) => sum + count, 0);
  }

  get warnings(): string[] {
    const warnings = Array.from(this.#absent, ([why, { count, name }]) =>
      WARNINGS[why](counted(count, 'photo'), name.slice(0, 200).replace(/\p{Cc}/gu, ' ')),
    );
    const loosely = MATCH_WAYS.reduce((sum, way) => sum + (way === 'name' ? 0 : this.matched[way]), 0);
    if (loosely === 0) return warnings;
    const ways = formatMatchCounts({ ...this.matched, name: 0 });
    return [...warnings, `Of the names, ${formatCount(loosely)} led to a photo with another path: ${ways}.`];
  }
}
