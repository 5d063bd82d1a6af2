import { BoxwoodError, toBoxwoodError, type ErrorCode, type Place } from './errors.ts';

export interface SkippedItem {
  /** The item's key or id, or else its file. */
  item: string;
  code: ErrorCode;
  /** The place and the cause. */
  reason: string;
}

/** These errors are not the item's fault, so skipping it would hide the real problem. */
export const NEVER_SKIPPED: ErrorCode[] = [
  'cancelled',
  'internal',
  'usage',
  'setup-failed',
  'unavailable',
  'disk-full',
  'out-of-memory',
  'io-error',
];

/** The `--skip-bad` policy: the first bad item is an error, or all of them are listed. */
export class BadItems {
  readonly skipped: SkippedItem[] = [];
  readonly #skipBad: boolean;

  constructor(skipBad: boolean) {
    this.#skipBad = skipBad;
  }

  /** Throws unless bad items are being skipped. */
  report(thrown: unknown, place: Place = {}): void {
    const error = toBoxwoodError(thrown, place);
    if (!this.#skipBad || NEVER_SKIPPED.includes(error.code)) throw error;
    this.skipped.push({ item: error.place.key ?? error.place.path ?? '', code: error.code, reason: error.message });
  }

  /** Runs the work for one item, and reports it if it fails. */
  attempt<T>(place: Place, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      this.report(error, place);
      return undefined;
    }
  }

  /** An output with nothing in it is an error, even when bad items are skipped. */
  requireSome(goodCount: number, noun: string, place: Place): void {
    if (goodCount > 0) return;
    const why = this.skipped.length > 0 ? `every one is bad. The first: ${this.skipped[0].reason}` : 'it holds none';
    throw new BoxwoodError('empty-input', `no ${noun} can be used: ${why}`, place);
  }
}
