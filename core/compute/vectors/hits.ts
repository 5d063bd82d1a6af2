// The terms that every kind of search shares.
import { BoxwoodError } from '../../base/errors.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';

export type DeviceChoice = 'auto' | 'cpu' | 'gpu';

/** Both are [queries, k], best first. Where there are fewer than k hits, the rest have the label `NO_HIT`. */
export interface Hits {
  scores: Float32Array;
  labels: BigInt64Array;
}

export function emptyHits(queryCount: number, k: number): Hits {
  return { scores: new Float32Array(queryCount * k), labels: new BigInt64Array(queryCount * k) };
}

/** As FAISS leaves the slots that it finds no hit for. */
export function unfilledHits(queryCount: number, k: number, metric: BackendMetric): Hits {
  const { scores, labels } = emptyHits(queryCount, k);
  return { scores: scores.fill(metric === 'l2' ? LARGEST_FLOAT32 : -LARGEST_FLOAT32), labels: labels.fill(-1n) };
}

export const LARGEST_FLOAT32 = 3.4028234663852886e38;

export interface CallOptions {
  signal: AbortSignal;
  /** All cores if absent. */
  threads?: number;
  /** Told when the device is not the one that was asked for, or is a software one. */
  warn?(message: string): void;
}

/** More of any of these finds more of the true neighbours, and takes longer. */
export interface SearchParameters {
  /** Inverted lists to scan. */
  nprobe?: number;
  /** Candidates to keep in a graph, whether it is the index or its coarse quantiser. */
  efSearch?: number;
  /** A refined index ranks k times this many candidates again. */
  kFactor?: number;
}

export const PARAMETER_NAMES = ['nprobe', 'efSearch', 'kFactor'] as const;

/** Only those that are set. */
export function parametersIn(options: SearchParameters): SearchParameters {
  return Object.fromEntries(PARAMETER_NAMES.filter((name) => options[name]).map((name) => [name, options[name]]));
}

/** A parameter that would have no effect is a mistake worth naming. */
export function requireParameters(given: SearchParameters, present: SearchParameters): void {
  const idle = PARAMETER_NAMES.find((name) => given[name] && !present[name]);
  if (!idle) return;
  const has = Object.keys(present).join(' and ') || 'none';
  throw new BoxwoodError('usage', `${idle} cannot be set for this index; its search parameters: ${has}`);
}

/** `nprobe 16, efSearch 32`. */
export function formatParameters(parameters: SearchParameters): string {
  const pairs = Object.entries(parametersIn(parameters));
  return pairs.map((pair) => pair.join(' ')).join(', ');
}

/** A matrix made ready on one device. */
export interface ExactSearch {
  /** As results name it. Read it after searching: `auto` chooses when it sees the work. */
  readonly device: string;
  /** Chooses the device for all the queries to come and loads it, so that a search's time is its own. */
  prepare?(queryCount: number, k: number, work: CallOptions): Promise<void>;
  /** `queries` is [count, dim], finite and not empty. Labels are rows; of equal scores, the earlier row comes first. */
  search(queries: Float32Array, k: number, work: CallOptions): Promise<Hits>;
  close(): void;
}

/** `inner` with other members, such as a `search` that checks or relabels its hits. */
export function wrapSearch<Own extends object>(
  inner: Pick<ExactSearch, 'close'> & Partial<ExactSearch>,
  own: Own,
): Omit<ExactSearch, 'search'> & NoInfer<Own> {
  return {
    get device(): string {
      return inner.device ?? 'cpu';
    },
    prepare: inner.prepare?.bind(inner),
    close: () => inner.close(),
    ...own,
  };
}
