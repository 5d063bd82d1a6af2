// What a scan found, what each rule removes in its turn, and what is left.
import type { Context } from '../../../base/context.ts';
import { LEAKS_NOTE } from '../../../data/datasets/leaks.ts';
import { surveySamples } from '../../exporting/survey.ts';
import { PROBLEM_NUMBERS } from '../../scanning/problems.ts';
import { withSieve } from './sieve.ts';

const SAMPLES_WEIGHED = 5000;

export interface AccountRule {
  sql: string;
  isOn: boolean;
}

export interface Account {
  total: number;
  /** For a rule that is on: of what the rules before it left. For one that is off: of what all leave. */
  removed: number[];
  /** What each would remove alone. */
  matched: number[];
  left: number;
}

export function accountOf(path: string, rules: readonly AccountRule[], context: Context): Promise<Account> {
  return withSieve(path, context, async (sieve) => {
    const { count: total } = sieve.dataset;
    const gone = new Uint8Array(total);
    const [removed, matched] = [rules.map(() => 0), rules.map(() => 0)];
    let left = total;
    for (const [place, { sql, isOn }] of [...rules.entries()].sort(([, a], [, b]) => Number(b.isOn) - Number(a.isOn))) {
      const own = await sieve.removedBy(sql);
      let count = 0;
      for (let row = 0; row < total; row++) {
        if (!own[row]) continue;
        matched[place]++;
        if (gone[row]) continue;
        count++;
        if (isOn) gone[row] = 1;
      }
      removed[place] = count;
      if (isOn) left -= count;
    }
    return { total, removed, matched, left };
  });
}

/** The bytes of the photos, texts and other files that the rules leave. Of many samples, some are weighed. */
export function bytesLeft(path: string, rules: readonly string[], context: Context): Promise<number> {
  return withSieve(path, context, async (sieve) => {
    const gone = await sieve.removedByAny(rules);
    const rows = new Uint32Array(gone.length).map((_, row) => row).filter((row) => !gone[row]);
    const length = Math.min(rows.length, SAMPLES_WEIGHED);
    const some = Uint32Array.from({ length }, (_, step) => rows[Math.floor((step * rows.length) / length)]);
    const { sizes } = await surveySamples(sieve.dataset, some, { ...context, progress() {} });
    return length && Math.round((some.reduce((sum, row) => sum + sizes[row], 0) * rows.length) / length);
  });
}

export interface ScanFindings {
  /** The worst first. Unscanned samples count as a kind. */
  problems: { code: string; count: number }[];
  /** The test set of the last scan that had one. */
  against?: string;
}

export function scanFindings(path: string, context: Context): Promise<ScanFindings> {
  return withSieve(path, context, async (sieve) => {
    const { dataset } = sieve;
    const sql = 'SELECT problem, count(*) FROM short_fields WHERE problem NOT NULL GROUP BY 1';
    const counts = new Map(
      sieve.hasMeasured('problem') ? await sieve.remember('problems', () => dataset.rows<[string, number]>(sql)) : [],
    );
    const problems = PROBLEM_NUMBERS.toReversed().flatMap((code) => {
      const count = code && counts.get(code);
      return count ? { code, count } : [];
    });
    return { problems, against: dataset.note<string>(LEAKS_NOTE) };
  });
}
