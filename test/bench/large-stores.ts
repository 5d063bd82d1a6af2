// For large.bench.ts: a store with a text id and a caption for each vector, its two shards, and a list of half its ids.
import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../core/base/closing.ts';
import { silentContext } from '../../core/base/context.ts';
import { StoreWriter } from '../../core/data/vectors/store/write-store.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { runProgram } from '../../core/setup/steps.js';
import { boxwoodCommand, cachedInput } from './harness.ts';

const [DIM, ROWS_PER_WRITE, ONE] = [8, 50_000, 0x3c00];

async function writeShards(root, count) {
  for (const rank of [0, 1]) {
    const [folder, end] = [join(root, 'shards', String(rank)), ((rank + 1) * count) / 2];
    mkdirSync(folder, { recursive: true });
    await closing(new StoreWriter(folder, DIM), (writer) => {
      for (let first = (rank * count) / 2; first < end; first += ROWS_PER_WRITE) {
        const length = Math.min(ROWS_PER_WRITE, end - first);
        const ids = Array.from({ length }, (_, row) => `cc12m_${String(first + row).padStart(12, '0')}.jpg`);
        const vectors = ndarray('float16', [length, DIM], new Uint16Array(length * DIM).fill(ONE));
        writer.add({ vectors, ids, metadata: ids.map((id) => ({ text: `the caption of ${id}` })) });
        appendFileSync(join(root, 'half.txt'), ids.flatMap((id, row) => (row % 2 ? `${id}\n` : [])).join(''));
      }
      return writer.finish([], { numbered: false }, silentContext());
    });
  }
}

export function largeStores({ count }) {
  const root = cachedInput(`large-stores-${count}`, (folder) => {
    runProgram(process.execPath, [...process.execArgv, import.meta.filename, folder, String(count)]);
    const [program, ...args] = boxwoodCommand([
      'vectors',
      'merge',
      join(folder, 'shards'),
      '--out',
      join(folder, 'store'),
    ]);
    runProgram(program, args);
  });
  return { shards: join(root, 'shards'), store: join(root, 'store'), half: join(root, 'half.txt') };
}

if (process.argv[1] === import.meta.filename) await writeShards(process.argv[2], Number(process.argv[3]));
