// The terms that every kind of search shares.

/** Cosine is the inner product of unit vectors, so engines never see it. An `l2` score is the squared distance. */
export type Metric = 'ip' | 'cosine' | 'l2';
export type EngineMetric = Exclude<Metric, 'cosine'>;

export type DeviceChoice = 'auto' | 'cpu' | 'gpu';

export const SCORE_MEANINGS: Record<Metric | 'other', string> = {
  ip: 'inner product, higher is closer',
  cosine: 'cosine, higher is closer',
  l2: 'squared distance, lower is closer',
  other: "the index's own measure, closest first",
};

export function engineMetric(metric: Metric): EngineMetric {
  return metric === 'l2' ? 'l2' : 'ip';
}

/** Both are [queries, k], best first. Where there are fewer than k hits, the rest have the label `NO_HIT`. */
export interface Hits {
  scores: Float32Array;
  labels: BigInt64Array;
}

export function emptyHits(queryCount: number, k: number): Hits {
  return { scores: new Float32Array(queryCount * k), labels: new BigInt64Array(queryCount * k) };
}

/** As FAISS leaves the slots that it finds no hit for. */
export function unfilledHits(queryCount: number, k: number, metric: EngineMetric): Hits {
  const { scores, labels } = emptyHits(queryCount, k);
  return { scores: scores.fill(metric === 'l2' ? LARGEST_FLOAT32 : -LARGEST_FLOAT32), labels: labels.fill(-1n) };
}

export const LARGEST_FLOAT32 = 3.4028234663852886e38;

export interface Work {
  signal: AbortSignal;
  /** All cores if absent. */
  threads?: number;
  /** Told when the device is not the one that was asked for, or is a software one. */
  warn?(message: string): void;
}
