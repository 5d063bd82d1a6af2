import { openExactSearch } from '../../../core/compute/search/exact-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { work } from '../../support/vectors.ts';

/** Where hits differ from the CPU backend's, but for swaps between scores that float32 cannot tell apart. */
export async function wrongHits(hits, vectors, queries, metric, k) {
  const wider = k + 8;
  const cpu = await (await openExactSearch(vectors, metric, 'cpu')).search(toFloat32(queries), wider, work);
  const wrong = [];
  for (let query = 0; query < queries.shape[0]; query++) {
    const labels = cpu.labels.subarray(query * wider, (query + 1) * wider);
    const scores = cpu.scores.subarray(query * wider, (query + 1) * wider);
    const found = hits.labels.subarray(query * k, (query + 1) * k);
    const slack = 1e-5 * Math.max(...scores.filter((_, rank) => labels[rank] >= 0).map(Math.abs));
    const isNear = (score, rank) => Math.abs(score - scores[rank]) <= slack;
    found.forEach((label, rank) => {
      const isRight =
        label === labels[rank] ||
        (isNear(scores[labels.indexOf(label)], rank) && found.indexOf(label) === found.lastIndexOf(label));
      if (!isRight || !isNear(hits.scores[query * k + rank], rank)) wrong.push({ query, rank, label });
    });
  }
  return wrong;
}
