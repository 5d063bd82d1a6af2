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

export interface Work {
  signal: AbortSignal;
  /** All cores if absent. */
  threads?: number;
}
