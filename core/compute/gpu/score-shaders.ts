// WGSL that scores rows against queries. No score is stored unless it beats the worst of its query's best so far.
import type { GpuSettings } from './gpu.ts';

/** Rows and queries are padded with zeros to a multiple of this many values. */
export const DIM_STEP = 16;
/** A workgroup of the tiled kernel takes this many rows and this many queries. */
export const TILE = 128;
export const SWEEP_ROWS = 64;
export const SWEEP_QUERIES = 4;
export const NORM_ROWS = 64;

export type Storage = 'float16' | 'float32';

/**
 * Higher is closer in each. `product` is q·x. `expanded` is q·x − |x|²/2, which orders as distance does at the cost
 * of a product, but cancels far from the origin. `difference` is −|q − x|².
 */
export type Form = 'product' | 'expanded' | 'difference';

export interface Variant extends Pick<GpuSettings, 'f16' | 'subgroups'> {
  storage: Storage;
  form: Form;
}

/** `begin` and `end` are rows of the shard, which starts at `firstRow`. `octets` is the padded dimension over 8. */
export const PARAMS = `
struct Params { begin: u32, end: u32, firstRow: u32, octets: u32, queries: u32, width: u32, capacity: u32 }
@group(0) @binding(0) var<uniform> p: Params;`;

const lines = (count: number, line: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => line(index)).join('\n');

/** Defines `load`, which reads eight values of a row, 16 bytes at a time. */
function rowAccess({ storage, f16 }: Pick<Variant, 'storage' | 'f16'>): string {
  const widen = (pair: string): string =>
    f16
      ? `vec4f(bitcast<vec4h>(bits.${pair}))`
      : `vec4f(unpack2x16float(bits.${pair[0]}), unpack2x16float(bits.${pair[1]}))`;
  const body =
    storage === 'float16'
      ? `let bits = rows[at]; return Octet(${widen('xy')}, ${widen('zw')});`
      : 'return Octet(bitcast<vec4f>(rows[2 * at]), bitcast<vec4f>(rows[2 * at + 1]));';
  return `${f16 ? 'enable f16;' : ''}
${PARAMS}
struct Octet { low: vec4f, high: vec4f }
@group(0) @binding(1) var<storage> rows: array<vec4u>;
fn load(row: u32, octet: u32) -> Octet { let at = row * p.octets + octet; ${body} }`;
}

function scoring(variant: Variant): string {
  const { form } = variant;
  // A chain, so that each term is one fused multiply-add.
  const chain = (a: string, b: string): string => [...'xyzw'].map((lane) => `${a}.${lane} * ${b}.${lane}`).join(' + ');
  const score = { product: 'sum', expanded: 'sum - 0.5 * norms[row]', difference: '-sum' }[form];
  return `${rowAccess(variant)}
@group(0) @binding(2) var<storage> norms: array<f32>;
@group(0) @binding(3) var<storage> queries: array<Octet>;
@group(0) @binding(4) var<storage> best: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> counts: array<atomic<u32>>;
@group(0) @binding(6) var<storage, read_write> candidates: array<vec2u>;

fn loadQuery(query: u32, octet: u32) -> Octet { return queries[min(query, p.queries - 1) * p.octets + octet]; }

fn accumulate(sum: f32, x: vec4f, q: vec4f) -> f32 {
  ${form === 'difference' ? `let d = x - q; return sum + ${chain('d', 'd')};` : `return sum + ${chain('x', 'q')};`}
}

// Keys order as scores do. 0 marks an empty slot, and NaN gets it too: as on the CPU, it is never a hit.
fn keyOf(score: f32) -> u32 {
  let bits = bitcast<u32>(score);
  if ((bits & 0x7fffffffu) > 0x7f800000u) { return 0; }
  return select(bits | 0x80000000u, ~bits, bits > 0x80000000u);
}

// Earlier rows win ties and rows come in order, so one that only equals the worst kept score is dropped.
fn offer(query: u32, row: u32, sum: f32) {
  if (query >= p.queries || row >= p.end) { return; }
  let key = keyOf(${score});
  if (key > best[query * p.width + p.width - 1].x) {
    candidates[query * p.capacity + atomicAdd(&counts[query], 1)] = vec2u(key, p.firstRow + row);
  }
}`;
}

/**
 * For many queries, where arithmetic is the limit. Each of 256 threads keeps 8 × 8 sums in registers, and fetches its
 * share of the next 16 dimensions while the workgroup multiplies the last.
 */
export function tiledShader(variant: Variant): string {
  const eachSum = (line: (query: number, row: number) => string): string =>
    lines(64, (index) => line(index >> 3, index & 7));
  return `${scoring(variant)}
var<workgroup> rowTile: array<vec4f, ${4 * TILE}>;
var<workgroup> queryTile: array<vec4f, ${4 * TILE}>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let firstQuery = group.x * ${TILE};
  let firstRow = p.begin + group.y * ${TILE};
  let line = thread / 2;
  let side = thread % 2;
  let fetchedRow = min(firstRow + line, p.end - 1);
  let slot = side * ${2 * TILE} + line;
  let across = thread % 16;
  let down = thread / 16;
  ${eachSum((query, row) => `var s${query}${row} = 0.0;`)}
  var nextRow = load(fetchedRow, side);
  var nextQuery = loadQuery(firstQuery + line, side);
  for (var octet = 2u; octet <= p.octets; octet += 2) {
    rowTile[slot] = nextRow.low;
    rowTile[slot + ${TILE}] = nextRow.high;
    queryTile[slot] = nextQuery.low;
    queryTile[slot + ${TILE}] = nextQuery.high;
    workgroupBarrier();
    if (octet < p.octets) {
      nextRow = load(fetchedRow, octet + side);
      nextQuery = loadQuery(firstQuery + line, octet + side);
    }
    for (var step = 0u; step < 4; step++) {
      ${lines(8, (row) => `let x${row} = rowTile[step * ${TILE} + across + ${16 * row}];`)}
      ${lines(8, (query) => `let q${query} = queryTile[step * ${TILE} + down + ${16 * query}];`)}
      ${eachSum((query, row) => `s${query}${row} = accumulate(s${query}${row}, x${row}, q${query});`)}
    }
    workgroupBarrier();
  }
  ${eachSum((query, row) => `offer(firstQuery + down + ${16 * query}, firstRow + across + ${16 * row}, s${query}${row});`)}
}`;
}

/** For a few queries, where memory is the limit. A team of neighbouring threads reads each row in one stretch. */
export function sweepShader(variant: Variant): string {
  const team = variant.subgroups
    ? {
        builtins: `@builtin(subgroup_id) team: u32, @builtin(num_subgroups) teams: u32,
          @builtin(subgroup_invocation_id) lane: u32, @builtin(subgroup_size) lanes: u32`,
        place: '',
        total: 'sums = subgroupAdd(sums);',
      }
    : {
        builtins: '@builtin(local_invocation_index) thread: u32',
        place: 'let lanes = 16u; let teams = 8u; let team = thread / lanes; let lane = thread % lanes;',
        total: `parts[thread] = sums;
          workgroupBarrier();
          if (lane == 0) { for (var other = 1u; other < lanes; other++) { sums += parts[thread + other]; } }
          workgroupBarrier();`,
      };
  return `${variant.subgroups ? 'enable subgroups;' : ''}
${scoring(variant)}
var<workgroup> parts: array<vec4f, 128>;

@compute @workgroup_size(128)
fn main(@builtin(workgroup_id) group: vec3u, ${team.builtins}) {
  ${team.place}
  let firstQuery = group.x * ${SWEEP_QUERIES};
  for (var round = 0u; round < ${SWEEP_ROWS}; round += teams) {
    let row = p.begin + group.y * ${SWEEP_ROWS} + round + team;
    var sums = vec4f();
    for (var octet = lane; octet < p.octets; octet += lanes) {
      let x = load(min(row, p.end - 1), octet);
      ${lines(
        SWEEP_QUERIES,
        (query) => `if (firstQuery + ${query} < p.queries) {
          let q = loadQuery(firstQuery + ${query}, octet);
          sums[${query}] = accumulate(accumulate(sums[${query}], x.low, q.low), x.high, q.high);
        }`,
      )}
    }
    ${team.total}
    if (lane == 0 && round + team < ${SWEEP_ROWS}) {
      ${lines(SWEEP_QUERIES, (query) => `offer(firstQuery + ${query}, row, sums[${query}]);`)}
    }
  }
}`;
}

/** Each row's squared norm, and the largest of them. */
export function normShader(variant: Pick<Variant, 'storage' | 'f16'>): string {
  return `${rowAccess(variant)}
@group(0) @binding(2) var<storage, read_write> norms: array<f32>;
@group(0) @binding(3) var<storage, read_write> largest: atomic<u32>;

@compute @workgroup_size(${NORM_ROWS})
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= p.end) { return; }
  var sum = 0.0;
  for (var octet = 0u; octet < p.octets; octet++) {
    let x = load(id.x, octet);
    sum += dot(x.low, x.low) + dot(x.high, x.high);
  }
  norms[id.x] = sum;
  atomicMax(&largest, bitcast<u32>(sum));
}`;
}
