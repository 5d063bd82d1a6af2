// A facet's histogram or value counts, under a filter.
import { setImmediate } from 'node:timers/promises';
import type { Context } from '../../../base/context.ts';
import { browse, type Mask } from '../browsed-dataset.ts';
import type { SampleSet } from '../sample-sets.ts';
import { ColumnReader, type Column } from './column-reader.ts';
import { keyOf, type Facet, type FacetCounts, type FacetValue } from './facet.ts';

export interface FacetRequest extends SampleSet {
  path: string;
  facet: Facet;
  /** How many values to list, besides the chosen ones. */
  most: number;
  chosen?: FacetValue[];
  /** Lists only the values that contain this. */
  find?: string;
}

let queue: Promise<unknown> = Promise.resolve();

/** One facet at a time, and other requests are answered between its slices. */
export function countFacet(request: FacetRequest, context: Context): Promise<FacetCounts> {
  const count = async (): Promise<FacetCounts> => {
    for (;;) {
      await setImmediate();
      context.signal.throwIfAborted();
      const counts = browse(request.path, (browsed) => {
        const { dataset, columns } = browsed;
        const column = columns.get(keyOf(request.facet), () => new ColumnReader(request.facet, dataset)).step(dataset);
        return column && countsOf(column, dataset.count, browsed.mask(request, context), request);
      });
      if (counts) return counts;
    }
  };
  return (queue = queue.then(count, count));
}

function countsOf(column: Column, samples: number, mask: Mask | undefined, request: FacetRequest): FacetCounts {
  const { codes, rows } = column;
  const size =
    column.kind === 'histogram' ? column.edges.length + 1 : column.kind === 'values' ? column.values.length : 1;
  const [all, kept] = [new Uint32Array(size + 1), new Uint32Array(size + 1)];
  for (let index = 0; index < codes.length; index++) {
    all[codes[index]]++;
    kept[codes[index]] += mask ? mask[rows ? rows[index] : index] : 1;
  }
  let total = mask ? 0 : samples;
  if (mask) for (let row = 0; row < samples; row++) total += mask[row];
  const common = { total, missing: kept[0], hasMissing: all[0] > 0 };
  if (column.kind === 'free') return { kind: 'free', ...common };
  if (column.kind === 'histogram') {
    const { edges, min, max, isWhole } = column;
    const bins = Array.from({ length: size }, (_, bin) => ({
      from: edges[bin - 1],
      below: edges[bin],
      all: all[bin + 1],
      count: kept[bin + 1],
    }));
    return { kind: 'histogram', ...common, bins, min, max, isWhole };
  }
  const { most, chosen = [], find = '' } = request;
  const found = column.values
    .map((value, index) => ({ value, count: kept[index + 1], all: all[index + 1] }))
    .filter(({ value }) => chosen.includes(value) || String(value).toLowerCase().includes(find.toLowerCase()));
  if (!column.keepsOrder) found.sort((a, b) => b.count - a.count || b.all - a.all);
  const listed = found.filter(({ value }, place) => place < most || column.keepsOrder || chosen.includes(value));
  const gone = chosen.filter((value) => !column.values.includes(value)).map((value) => ({ value, count: 0 }));
  const values = [...listed, ...gone].map(({ value, count }): [FacetValue, number] => [value, count]);
  return { kind: 'values', ...common, values, others: found.length - listed.length, distinct: size };
}
