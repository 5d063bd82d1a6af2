// `npm run bench:gpu [-- --count N --dim D --queries Q]`: checks every GPU backend against the CPU backend, and times
// them beside it and beside torch and faiss-gpu in the Python on PATH (or in $PYTHON). Times leave out loading.
// The GPU kit runs this too, and users send us what it prints. So words from elsewhere go through `anonymous`.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { cpus, release, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Random } from '../../core/base/random.ts';
import { threadCount } from '../../core/base/threads/pool.ts';
import { VERSION } from '../../core/base/version.ts';
import { counted, formatCount, formatShare, formatTable } from '../../core/base/wording.ts';
import { findAdapter, findObstacle } from '../../core/compute/gpu/adapter.ts';
import { nvidiaGpus } from '../../core/compute/gpu/allotment.ts';
import { cudaBackend, webGpuBackend } from '../../core/compute/gpu/backends.ts';
import { findCudaDevices } from '../../core/compute/gpu/cuda.ts';
import { openExactSearch } from '../../core/compute/search/exact-search.ts';
import { toFloat16, toFloat32 } from '../../core/formats/arrays/array-values.ts';
import { ndarray, sliceRows } from '../../core/formats/arrays/ndarray.ts';
import { kernels } from '../../core/native/kernels.ts';
import { isCudaSetUp } from '../../core/setup/cuda.js';
import { packageRoot } from '../../core/setup/places.js';
import { checkShapes, describeAdapter, plainWebGpu } from '../compute/gpu/checks.ts';
import { wrongHits } from '../compute/gpu/wrong-hits.ts';
import { randomMatrix, work, writeNpy } from '../support/vectors.ts';
import { anonymous } from './anonymous.ts';

function stop(reason, status = 1) {
  console.log(`\nResult: FAILED. ${anonymous(reason)}`);
  process.exit(status);
}
process.on('uncaughtException', (error) => stop(String(error?.message ?? error)));

const { values: sizes } = parseArgs({
  options: { count: { type: 'string' }, dim: { type: 'string' }, queries: { type: 'string' } },
});
if (!Object.values(sizes).every((size) => /^[1-9]\d*$/.test(size)))
  stop('--count, --dim and --queries are whole numbers above 0.', 2);

// A kernel's full name may hold that of whoever built it.
const system = `${process.platform} ${/^[\d.]+/.exec(release())} ${process.arch}`;
const glibc = process.platform === 'linux' ? `, glibc ${process.report.getReport().header.glibcVersionRuntime}` : '';
console.log(`Boxwood ${VERSION} GPU report\nSystem: ${system}${glibc}`);
console.log(`CPU: ${cpus()[0].model.trim()}, ${counted(threadCount(), 'thread')}, ${kernels().simd}`);
for (const { name, driver } of nvidiaGpus()) console.log(`nvidia-smi: ${name}, driver ${driver}`);

const [offered, cuda, obstacle] = [await findAdapter('any'), await findCudaDevices(), await findObstacle()];
const adapter = offered?.withheld ? undefined : offered;
if (adapter) console.log(`WebGPU: ${await describeAdapter(adapter)}`);
if (!adapter) console.log(`WebGPU is left out, because ${anonymous(obstacle.problem)}.`);
if (cuda.problem && isCudaSetUp()) console.log(`The CUDA backend is left out: ${anonymous(cuda.problem)}.`);
const backends = [adapter && webGpuBackend(adapter), cuda.names.length > 0 && cudaBackend(cuda.names)].filter(Boolean);
if (backends.length === 0) stop(offered ? 'Name a GPU that is yours in CUDA_VISIBLE_DEVICES.' : obstacle.remedy);
const isEmulated = backends.every(({ software }) => software);
if (isEmulated) console.log('There is only a software adapter: the job is small, and its times say nothing of a GPU.');

const usual = isEmulated ? { count: 2000, dim: 512, queries: 128 } : { count: 1e6, dim: 512, queries: 1000 };
const [count, dim, queryCount] = Object.values({ ...usual, ...sizes }).map(Number);
const cases = [
  [1, 10],
  [queryCount, 10],
  [queryCount, 100],
].map(([asked, k]) => [asked, Math.min(k, count)]);

let isWrong = false;
function verdict(wrong) {
  isWrong ||= wrong.length > 0;
  return wrong.length > 0 ? `${counted(wrong.length, 'hit')} WRONG` : 'equal';
}

async function check(backend) {
  const table = [['Dimension', 'k', 'Metric', 'Type', 'Queries', 'Values', 'Hits']];
  for (const { shape, wrong } of await checkShapes(backend)) table.push([...shape.map(String), verdict(wrong)]);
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
    runs.push([await once(), await once(), await once()].sort((a, b) => a.seconds - b.seconds)[1]);
  }
  search.close();
  return runs;
}

/** Each peer's `{ label, runs }`, or `{ problem }`. */
function timePeers() {
  const scratch = mkdtempSync(join(tmpdir(), 'boxwood-bench-'));
  try {
    const files = [writeNpy(join(scratch, 'v.npy'), vectors), writeNpy(join(scratch, 'q.npy'), queries)];
    return ['torch', 'faiss'].map((name) => {
      const script = join(packageRoot, 'test/bench/peers/gpu_search.py');
      const args = [script, name, ...files, JSON.stringify(cases), isEmulated ? 'any' : 'gpu'];
      const run = spawnSync(process.env.PYTHON ?? 'python3', args, { maxBuffer: 1 << 30, encoding: 'utf8' });
      if (run.status === 0) return JSON.parse(run.stdout.trim().split('\n').at(-1));
      const why = run.error
        ? 'there is no Python'
        : run.stderr.trim().split('\n').at(-1) || `it ended with ${run.signal}`;
      return { problem: `${name} is left out: ${anonymous(why)}` };
    });
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

for (const backend of backends) await check(backend);
// A real GPU also runs the shaders that stand in for its optional features. Software adapters have tests for that.
if (adapter && !adapter.software) await check(await plainWebGpu(adapter));

const [vectors, queries] = [largeMatrix(), randomMatrix(queryCount, dim, { seed: 2 })];
const peers = timePeers();
const table = [['Backend', 'Metric', 'Queries', 'k', 'Time', 'Beside the CPU', 'Beside torch', 'Hits']];
for (const metric of ['ip', 'l2']) {
  const cpu = await timeCases(await openExactSearch(vectors, metric, 'cpu'));
  const torch = metric === 'ip' ? peers[0].runs : undefined;
  const report = async (name, runs, judge) => {
    for (const [index, [asked, k]] of cases.entries()) {
      const { seconds } = runs[index];
      const ratios = [cpu, torch].map((other) => (other ? `${(other[index].seconds / seconds).toPrecision(3)}×` : ''));
      const hits = await judge(runs[index], sliceRows(queries, 0, asked), k, cpu[index].hits.labels);
      table.push([name, metric, formatCount(asked), String(k), `${(seconds * 1000).toFixed(2)} ms`, ...ratios, hits]);
    }
  };
  await report('cpu', cpu, () => '');
  for (const backend of backends) {
    const runs = await timeCases(await backend.openExact(vectors, metric));
    await report(backend.device, runs, ({ hits }, asked, k) =>
      wrongHits(hits, vectors, asked, metric, k).then(verdict),
    );
  }
  for (const { label, runs } of metric === 'ip' ? peers.filter(({ runs }) => runs) : [])
    await report(label, runs, ({ rows }, _asked, k, truth) => `${formatShare(shared(rows, truth, k))} agree`);
}

function shared(rows, truth, k) {
  const isHit = (row, slot) => truth.subarray(slot - (slot % k), slot - (slot % k) + k).includes(BigInt(row));
  return rows.filter(isHit).length / rows.length;
}

console.log(`\n${formatCount(count)} × ${dim} float16. Above 1× is quicker.\n${formatTable(table)}`);
for (const { problem } of peers) if (problem) console.log(problem);
if (isWrong) stop('Some hits are wrong.');
console.log(`\nResult: passed${isEmulated ? ', on a software adapter' : ''}.`);
