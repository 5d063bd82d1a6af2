/** Cosine is the inner product of unit vectors, so backends never see it. An `l2` score is the squared distance. */
export type Metric = 'ip' | 'cosine' | 'l2';

export type BackendMetric = Exclude<Metric, 'cosine'>;

export const SCORE_MEANINGS: Record<Metric | 'other', string> = {
  ip: 'inner product, higher is closer',
  cosine: 'cosine, higher is closer',
  l2: 'squared distance, lower is closer',
  other: "the index's own measure, closest first",
};

export function backendMetric(metric: Metric): BackendMetric {
  return metric === 'l2' ? 'l2' : 'ip';
}
