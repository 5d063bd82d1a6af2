// Hard shapes, which reach the shaders that only some adapters run. The benchmark and the GPU kit run them too.
import { requestAdapter } from '../../../core/compute/gpu/adapter.ts';
import { webGpuBackend } from '../../../core/compute/gpu/backends.ts';
import { openGpu, sharedGpu } from '../../../core/compute/gpu/open-gpu.ts';
import { WebGpuSearch } from '../../../core/compute/gpu/webgpu-search.ts';
import { toFloat32 } from '../../../core/formats/arrays/array-values.ts';
import { randomMatrix, work } from '../../support/vectors.ts';
import { wrongHits } from './wrong-hits.ts';

const VALUES = {
  normal: (random) => random.normal(),
  far: (random) => 1000 + random.normal(),
  subnormal: (random) => 1e-5 * random.normal(),
  huge: (random) => 1e6 * random.normal(),
};

/** Dimension, k, metric, type, queries and values. Only these, with up to 16 queries, use subgroups. */
export const SWEPT_SHAPES = [
  [1, 100, 'l2', 'float32', 3, 'normal'],
  [50, 2048, 'ip', 'float16', 3, 'normal'],
  [200, 10, 'ip', 'float16', 6, 'subnormal'],
  [50, 10, 'ip', 'float32', 2, 'huge'],
  [2048, 1, 'ip', 'float32', 5, 'normal'],
];
const TILED_SHAPES = [
  [50, 10, 'l2', 'float16', 130, 'far'],
  [512, 100, 'l2', 'float32', 17, 'normal'],
  [50, 1, 'ip', 'float16', 130, 'subnormal'],
];

export async function checkShapes(backend, shapes = [...SWEPT_SHAPES, ...TILED_SHAPES]) {
  const results = [];
  for (const shape of shapes) {
    const [dim, k, metric, dtype, asked, values] = shape;
    const [count, draw] = [dim > 200 && backend.software ? 389 : 3001, VALUES[values]];
    const [vectors, queries] = [randomMatrix(count, dim, { dtype, draw }), randomMatrix(asked, dim, { seed: 2, draw })];
    const search = await backend.openExact(vectors, metric);
    const hits = await search.search(toFloat32(queries), k, work).finally(() => search.close());
    results.push({ shape, wrong: await wrongHits(hits, vectors, queries, metric, k) });
  }
  return results;
}

export async function plainWebGpu(adapter) {
  const gpu = await openGpu(adapter, { f16: false, subgroups: false });
  const device = `${webGpuBackend(adapter).device} without shader-f16 and subgroups`;
  return { device, openExact: async (vectors, metric) => new WebGpuSearch(gpu, vectors, metric) };
}

/** With the features that the shaders are using. */
export async function describeAdapter(adapter) {
  const { description, subgroupMinSize, subgroupMaxSize } = (await requestAdapter(adapter.dawn)).info;
  const { f16, subgroups } = (await sharedGpu(adapter)).settings;
  const sizes = [...new Set([subgroupMinSize, subgroupMaxSize])].join(' to ');
  const features = `${f16 ? '' : 'no '}shader-f16, ${subgroups ? `subgroups of ${sizes}` : 'no subgroups'}`;
  return `${adapter.name}; ${description}; ${features}`;
}
