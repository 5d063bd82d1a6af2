// WGSL that folds each query's new candidates into its sorted list of the best.
import { PARAMS } from './score-shaders.ts';

const LISTS = `${PARAMS}
@group(0) @binding(1) var<storage, read_write> best: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;
@group(0) @binding(3) var<storage> candidates: array<vec2u>;

// An entry is (key, row).
fn isAhead(a: vec2u, b: vec2u) -> bool { return a.x > b.x || (a.x == b.x && a.y < b.y); }`;

export const PICK_QUERIES = 64;

/** For lists of one, as in k-means, a thread takes a query. */
export const PICK_SHADER = `${LISTS}
@compute @workgroup_size(${PICK_QUERIES})
fn main(@builtin(global_invocation_id) id: vec3u) {
  let query = id.x;
  if (query >= p.queries) { return; }
  var top = best[query];
  for (var at = 0u; at < counts[query]; at++) {
    let entry = candidates[query * p.capacity + at];
    if (isAhead(entry, top)) { top = entry; }
  }
  best[query] = top;
  counts[query] = 0;
}`;

/**
 * A workgroup takes one query, and a candidate for each thread at a time. An entry's new place is the number of entries
 * ahead of it, among the candidates and in the list, so nothing is swapped and the list need not fit workgroup memory.
 */
export function mergeShader(threads: number): string {
  const countAhead = (name: string, entryAt: string): string => `
fn ${name}(entry: vec2u, first: u32, length: u32) -> u32 {
  var low = 0u;
  var high = length;
  while (low < high) {
    let middle = (low + high) / 2;
    if (isAhead(${entryAt}[first + middle], entry)) { low = middle + 1; } else { high = middle; }
  }
  return low;
}`;
  return `${LISTS}
const THREADS = ${threads}u;
var<workgroup> waiting: u32;
var<workgroup> unsorted: array<vec2u, THREADS>;
var<workgroup> sorted: array<vec2u, THREADS>;

${countAhead('aheadInList', 'best')}
${countAhead('aheadInPiece', 'sorted')}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) thread: u32) {
  let query = group.x;
  let list = query * p.width;
  if (thread == 0) { waiting = counts[query]; counts[query] = 0; }
  let count = workgroupUniformLoad(&waiting);
  for (var start = 0u; start < count; start += THREADS) {
    let size = min(THREADS, count - start);
    var entry = vec2u();
    if (thread < size) { entry = candidates[query * p.capacity + start + thread]; unsorted[thread] = entry; }
    workgroupBarrier();
    var place = p.width;
    if (thread < size) {
      var rank = 0u;
      for (var other = 0u; other < size; other++) { rank += u32(isAhead(unsorted[other], entry)); }
      sorted[rank] = entry;
      place = rank + aheadInList(entry, list, p.width);
    }
    workgroupBarrier();
    // Entries only move back, so going from the end overwrites none that is still to be read.
    for (var block = (p.width + THREADS - 1) / THREADS; block > 0; block--) {
      let old = (block - 1) * THREADS + thread;
      var kept = vec2u();
      var shift = 0u;
      if (old < p.width) { kept = best[list + old]; shift = aheadInPiece(kept, 0, size); }
      storageBarrier();
      if (shift > 0 && old + shift < p.width) { best[list + old + shift] = kept; }
    }
    if (place < p.width) { best[list + place] = entry; }
    storageBarrier();
    workgroupBarrier();
  }
}`;
}
