/** Cosine is the inner product of unit vectors, so engines never see it. An `l2` score is the squared distance. */
export type Metric = 'ip' | 'cosine' | 'l2';

export type EngineMetric = Exclude<Metric, 'cosine'>;

export const SCORE_MEANINGS: Record<Metric | 'other', string> = {
  ip: 'inner product, higher is closer',
  cosine: 'cosine, higher is closer',
  l2: 'squared distance, lower is closer',
  other: "the index's own measure, closest first",
};

export function engineMetric(metric: Metric): EngineMetric {
  return metric === 'l2' ? 'l2' : 'ip';
}
