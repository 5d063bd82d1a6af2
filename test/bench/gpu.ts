// `npm run bench:gpu [-- --count N --dim D --queries Q]`: checks every GPU backend against the CPU backend, and times
// them beside it and beside torch and faiss-gpu in the Python on PATH (or in $PYTHON). Times leave out loading.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { availableParallelism, cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../../core/base/random.ts';
import { counted, formatCount, formatDuration, formatShare, formatTable } from '../../core/base/wording.ts';
import { findAdapter } from '../../core/compute/gpu/adapter.ts';
import { cudaBackend, webGpuBackend } from '../../core/compute/gpu/backends.ts';
import { findCudaDevices } from '../../core/compute/gpu/cuda.ts';
import { openExactSearch } from '../../core/compute/search/exact-search.ts';
import { toFloat16, toFloat32 } from '../../core/formats/arrays/array-values.ts';
import { ndarray, sliceRows } from '../../core/formats/arrays/ndarray.ts';
import { wrongHits } from '../compute/gpu/wrong-hits.ts';
import { randomMatrix, work, writeNpy } from '../support/vectors.ts';
import { medianOf } from './harness.ts';

const [adapter, cuda] = [await findAdapter('any'), await findCudaDevices()];
const backends = [adapter && webGpuBackend(adapter), cuda.names.length > 0 && cudaBackend(cuda.names)].filter(Boolean);
if (cuda.problem) console.log(`The CUDA backend is left out: ${cuda.problem}.`);
if (backends.length === 0) {
  console.error('There is no GPU and no software adapter. Run "boxwood doctor".');
  process.exit(1);
}
const isEmulated = backends.every(({ software }) => software);
if (isEmulated) console.log('There is only a software adapter: the job is small, and its times say nothing of a GPU.');

const size = (usual, emulated) => ({ type: 'string', default: String(isEmulated ? emulated : usual) });
const { values } = parseArgs({ options: { count: size(1e6, 2000), dim: size(512, 512), queries: size(1000, 128) } });
const [count, dim, queryCount] = [values.count, values.dim, values.queries].map(Number);
if (![count, dim, queryCount].every((value) => Number.isInteger(value) && value > 0)) {
  console.error('--count, --dim and --queries are whole numbers above 0.');
  process.exit(2);
}
const cases = [
  [1, 10],
  [queryCount, 10],
  [queryCount, 100],
].map(([asked, k]) => [asked, Math.min(k, count)]);

let isWrong = false;
async function verdict(hits, ...search) {
  const wrong = await wrongHits(hits, ...search);
  isWrong ||= wrong.length > 0;
  return wrong.length > 0 ? `${counted(wrong.length, 'hit')} WRONG` : 'equal';
}

/** Hard shapes, which reach the shaders that only some adapters run. */
async function check(backend) {
  const table = [['Dimension', 'k', 'Metric', 'Type', 'Queries', 'Hits']];
  for (const [dim, k, metric, dtype, asked, offset] of [
    [1, 100, 'l2', 'float32', 3, 0],
    [50, 2048, 'ip', 'float16', 3, 0],
    [50, 10, 'l2', 'float16', 130, 1000],
    [512, 100, 'l2', 'float32', 17, 0],
    [2048, 1, 'ip', 'float32', 5, 0],
  ]) {
    const draw = (random) => offset + random.normal();
    const [vectors, queries] = [randomMatrix(3001, dim, { dtype, draw }), randomMatrix(asked, dim, { seed: 2, draw })];
    const search = await backend.openExact(vectors, metric);
    const hits = await search.search(toFloat32(queries), k, work).finally(() => search.close());
    table.push([dim, k, metric, dtype, asked, await verdict(hits, vectors, queries, metric, k)].map(String));
  }
  console.log(`\n${backend.device} against the CPU backend\n${formatTable(table)}`);
}

function largeMatrix() {
  const random = new Random(1);
  const bytes = new Uint8Array(count * dim * 2);
  for (let row = 0; row < count; row += 4096) {
    const values = new Float32Array(Math.min(4096, count - row) * dim);
    for (let index = 0; index < values.length; index++) values[index] = random.uint32() / 2 ** 31 - 1;
    bytes.set(toFloat16(ndarray('float32', [values.length], values)).bytes, row * dim * 2);
  }
  return ndarray('float16', [count, dim], bytes);
}

/** Each case once for its hits, then the median of three. */
async function timeCases(search) {
  const runs = [];
  for (const [asked, k] of cases) {
    const once = async () => {
      const started = performance.now();
      const hits = await search.search(toFloat32(sliceRows(queries, 0, asked)), k, work);
      return { hits, seconds: (performance.now() - started) / 1000 };
    };
    await once();
    runs.push(await medianOf(3, once));
  }
  search.close();
  return runs;
}

function timePeers() {
  const python = process.env.PYTHON ?? 'python3';
  const installed = ['torch', 'faiss'].filter((name) => spawnSync(python, ['-c', `import ${name}`]).status === 0);
  if (installed.length === 0) return {};
  const scratch = mkdtempSync(join(tmpdir(), 'boxwood-bench-'));
  try {
    const files = [writeNpy(join(scratch, 'v.npy'), vectors), writeNpy(join(scratch, 'q.npy'), queries)];
    const run = (name) => {
      const args = [join(import.meta.dirname, 'peers/gpu_search.py'), name, ...files, JSON.stringify(cases)];
      const { status, stdout } = spawnSync(python, args, { maxBuffer: 1 << 30, stdio: ['ignore', 'pipe', 'inherit'] });
      return status === 0 && JSON.parse(stdout);
    };
    return Object.fromEntries(installed.map((name) => [name, run(name)]));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

for (const backend of backends) await check(backend);

const [vectors, queries] = [largeMatrix(), randomMatrix(queryCount, dim, { seed: 2 })];
const table = [['Backend', 'Metric', 'Queries', 'k', 'Time', 'Beside the CPU', 'Hits']];
for (const metric of ['ip', 'l2']) {
  const cpu = await timeCases(await openExactSearch(vectors, metric, 'cpu'));
  const report = async (name, runs, judge) => {
    for (const [index, [asked, k]] of cases.entries()) {
      const { seconds } = runs[index];
      const ratio = `${(cpu[index].seconds / seconds).toPrecision(3)}×`;
      const hits = await judge(runs[index], sliceRows(queries, 0, asked), k, cpu[index].hits.labels);
      table.push([name, metric, formatCount(asked), String(k), formatDuration(seconds * 1000), ratio, hits]);
    }
  };
  await report('cpu', cpu, () => '');
  for (const backend of backends) {
    const runs = await timeCases(await backend.openExact(vectors, metric));
    await report(backend.device, runs, ({ hits }, asked, k) => verdict(hits, vectors, asked, metric, k));
  }
  if (metric !== 'ip') continue;
  const peers = timePeers();
  for (const [name, label] of Object.entries({ torch: 'torch.topk', faiss: 'faiss-gpu' })) {
    if (!peers[name]) console.log(`${label} is left out: Python lacks it, or it finds no GPU.`);
    else
      await report(label, peers[name], ({ rows }, _asked, k, truth) => `${formatShare(shared(rows, truth, k))} agree`);
  }
}

function shared(rows, truth, k) {
  const isHit = (row, slot) => truth.subarray(slot - (slot % k), slot - (slot % k) + k).includes(BigInt(row));
  return rows.filter(isHit).length / rows.length;
}

const machine = `${cpus()[0].model.trim()}, ${availableParallelism()} cores`;
console.log(`\n${formatCount(count)} × ${dim} float16; ${machine}\n${formatTable(table)}`);
if (isWrong) process.exitCode = 1;
