import { expect } from 'vitest';
import { toFloat32 } from '../../core/formats/array-values.ts';
import { findAdapter } from '../../core/gpu/adapter.ts';
import { openExactSearch } from '../../core/indexes/exact-search.ts';
import { need } from '../support/prerequisites.ts';
import { work } from '../support/vectors.ts';

export async function needAdapter(context) {
  const adapter = await findAdapter('any');
  need(context, adapter, 'no WebGPU adapter: install Chromium for its SwiftShader');
  return adapter;
}

/** Sums of small integers are exact in any order, and they tie often. */
export const smallIntegers = (random) => random.below(7) - 3;

/** The same scores rank by rank, and the same rows but for swaps between scores that float32 cannot tell apart. */
export async function expectCpuHits(hits, vectors, queries, metric, k) {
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
      const isRight = label === labels[rank] || isNear(scores[labels.indexOf(label)], rank);
      if (!isRight || !isNear(hits.scores[query * k + rank], rank)) wrong.push({ query, rank, label });
    });
    expect(new Set(found).size).toBe(new Set(labels.subarray(0, k)).size);
  }
  expect(wrong.slice(0, 5)).toEqual([]);
}

export function listening() {
  const warnings = [];
  const { signal } = new AbortController();
  return { warnings, signal, progress() {}, warn: (message) => void warnings.push(message) };
}
