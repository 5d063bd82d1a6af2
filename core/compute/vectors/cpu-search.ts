// The exact scan on all cores.
import { threadCount } from '../../base/threads/pool.ts';
import { DTYPES, type NdArray } from '../../formats/arrays/ndarray.ts';
import type { BackendMetric } from '../../formats/faiss/metric.ts';
import { runJob } from '../../native/job.ts';
import { scanAddon } from '../../native/scan.ts';
import { emptyHits, type ExactSearch, type Hits, type CallOptions } from './hits.ts';

export function cpuSearch({ dtype, shape: [, dim], bytes }: NdArray, metric: BackendMetric): ExactSearch {
  const addon = scanAddon();
  return {
    device: 'cpu',
    async search(queries: Float32Array, k: number, { signal, threads }: CallOptions): Promise<Hits> {
      const { scores, labels } = emptyHits(queries.length / dim, k);
      const { size } = DTYPES[dtype];
      await runJob(signal, (cancel) =>
        addon.search(bytes, size, dim, metric === 'l2', queries, scores, labels, threadCount(threads), cancel),
      );
      return { scores, labels };
    },
    close(): void {},
  };
}
