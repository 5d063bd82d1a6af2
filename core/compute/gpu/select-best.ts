// One pass over a matrix on the GPU. Only each query's best rows come back.
import { padRows, writeParams, type GpuMatrix } from './gpu-matrix.ts';
import { mergeShader, PICK_QUERIES, PICK_SHADER } from './merge-shader.ts';
import { SWEEP_QUERIES, SWEEP_ROWS, sweepShader, TILE, tiledShader, type Form } from './score-shaders.ts';
import { NO_ROW, type Shortlists } from './shortlists.ts';

const ENTRY_BYTES = 8;
const MAX_QUERIES = 8192;
/** With more queries than this, a mostly empty tile still beats reading the rows once for every four queries. */
const MAX_SWEPT_QUERIES = 16;

/** The most queries that one pass takes. */
export function queriesPerPass({ gpu, paddedDim }: GpuMatrix, width: number): number {
  const { bufferBytes, dispatchProducts } = gpu.settings;
  const bytesEach = Math.max(paddedDim * 4, Math.max(width, TILE) * ENTRY_BYTES);
  const most = Math.min(MAX_QUERIES, bufferBytes / bytesEach, dispatchProducts / (paddedDim * TILE));
  return Math.max(1, Math.floor(most));
}

/** Gives [queries, width] scores and rows, best first. `width` is at most the number of rows. */
export async function selectBest(
  matrix: GpuMatrix,
  form: Form,
  queries: Float32Array,
  width: number,
  signal: AbortSignal,
): Promise<Pick<Shortlists, 'scores' | 'rows'>> {
  const { gpu, paddedDim, storage } = matrix;
  const { bufferBytes, dispatchProducts, f16, subgroups } = gpu.settings;
  const [rowCount, dim] = matrix.vectors.shape;
  const count = queries.length / dim;
  const variant = { storage, form, f16, subgroups };
  const [code, groupQueries, groupRows] =
    count > MAX_SWEPT_QUERIES ? [tiledShader(variant), TILE, TILE] : [sweepShader(variant), SWEEP_QUERIES, SWEEP_ROWS];
  const [merge, mergeGroups] =
    width === 1 ? [PICK_SHADER, Math.ceil(count / PICK_QUERIES)] : [mergeShader(width <= 64 ? 64 : 256), count];
  const queryGroups = Math.ceil(count / groupQueries);

  // Every row of a chunk may be a candidate for every query, so the lists cannot overflow.
  const mostRows = Math.min(
    bufferBytes / (count * ENTRY_BYTES),
    dispatchProducts / (queryGroups * groupQueries * paddedDim),
  );
  const capacity = Math.min(rowCount, Math.max(1, Math.floor(mostRows / TILE)) * TILE);

  await matrix.load(signal);
  const padded = padRows(
    new Uint8Array(queries.buffer, queries.byteOffset, queries.byteLength),
    dim * 4,
    paddedDim * 4,
  );
  const queryBuffer = gpu.write(gpu.scratch('queries', padded.length), padded);
  const bestBytes = count * width * ENTRY_BYTES;
  const best = gpu.clear(gpu.scratch('best', bestBytes), bestBytes);
  const counts = gpu.clear(gpu.scratch('counts', count * 4), count * 4);
  const candidates = gpu.scratch('candidates', count * capacity * ENTRY_BYTES);

  for await (const { firstRow, count: shardRows, rows, norms } of matrix.shards(signal)) {
    for (let begin = 0, end; begin < shardRows; begin = end) {
      signal.throwIfAborted();
      // Early chunks are short: their best scores are the threshold that rejects nearly all later rows.
      const length = Math.min(capacity, Math.ceil(Math.max(width, 3 * (firstRow + begin)) / TILE) * TILE);
      end = Math.min(shardRows, begin + length);
      const params = writeParams(gpu, begin, end, firstRow, paddedDim / 8, count, width, capacity);
      await gpu.dispatch(
        {
          code,
          buffers: [params, rows, form === 'expanded' ? norms : undefined, queryBuffer, best, counts, candidates],
          groups: [queryGroups, Math.ceil((end - begin) / groupRows)],
        },
        { code: merge, buffers: [params, best, counts, candidates], groups: [mergeGroups] },
      );
    }
  }
  return splitEntries(new Uint32Array(await gpu.read(best, bestBytes)));
}

/** Undoes the shaders' `keyOf`. */
function splitEntries(entries: Uint32Array): Pick<Shortlists, 'scores' | 'rows'> {
  const [bits, rows] = [new Uint32Array(entries.length / 2), new Uint32Array(entries.length / 2)];
  for (let slot = 0; slot < rows.length; slot++) {
    const key = entries[2 * slot];
    bits[slot] = key >= 0x80000000 ? key - 0x80000000 : ~key;
    rows[slot] = key === 0 ? NO_ROW : entries[2 * slot + 1];
  }
  return { scores: new Float32Array(bits.buffer), rows };
}
