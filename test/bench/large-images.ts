// For large.bench.ts: an image DB with a tiny record for each text, and a plan for the two.
import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { writeListedKeys } from '../../core/data/images/image-listing.ts';
import { writeNbbRows } from '../../core/data/images/nbb-file.ts';
import { encodeImageRecord, KEYS_ENTRY } from '../../core/data/images/record.ts';
import { ndarray } from '../../core/formats/arrays/ndarray.ts';
import { KeyTable, rowRange } from '../../core/formats/text/key-table.ts';
import { runProgram } from '../../core/setup/steps.js';
import { writeSortedLmdb } from '../../core/storage/lmdb/lmdb-writer.ts';
import { mapFile } from '../../core/storage/map-file.ts';
import { boxwoodCommand, cachedInput } from './harness.ts';

const VARIANT = 'feat_th0.2_max100_min1';
const BOXES = 2;
/** In float16. */
const [HALF, ONE] = [0x3800, 0x3c00];

async function writeImages(root, count) {
  const halves = (row) => ndarray('float16', [BOXES, row.length], new Uint16Array(Array(BOXES).fill(row).flat()));
  const arrays = { features: halves([ONE, HALF]), norm_bb: halves([0, 0, HALF, HALF, HALF, HALF]) };
  const record = encodeImageRecord(new Map(Object.entries(arrays)), false);
  const keyOf = (id) => `cc12m_${String(id).padStart(12, '0')}.npz`;
  const [keys, rows, list] = [new KeyTable(), rowRange(0, count), join(root, 'keys.json')];
  for (let id = 0; id < count; id++) keys.add(keyOf(id));
  mkdirSync(join(root, VARIANT), { recursive: true });
  await writeListedKeys(list, keys, rows, silentContext());
  await writeNbbRows(join(root, 'nbb_th0.2_max100_min1.json'), keys, rows, () => BOXES, silentContext());
  await writeSortedLmdb(join(root, VARIANT), (lmdb) => {
    lmdb.put(KEYS_ENTRY, new Uint8Array(mapFile(list)));
    for (let id = 0; id < count; id++) lmdb.put(keyOf(id), record);
  });
  rmSync(list);
}

export function largeImages({ db, count }) {
  const inputIn = (folder) => ({ images: join(folder, 'img_db'), plan: join(folder, 'plan.json') });
  return inputIn(
    cachedInput(`large-images-${count}`, (folder) => {
      const { images, plan } = inputIn(folder);
      runProgram(process.execPath, [...process.execArgv, import.meta.filename, images, String(count)]);
      const [program, ...args] = boxwoodCommand([
        'buckets',
        '--text',
        db,
        '--images',
        images,
        '--max-tokens',
        10240,
        '--out',
        plan,
      ]);
      runProgram(program, args);
    }),
  );
}

// `cachedInput` cannot wait for a promise, so the DB is written by a process of its own.
if (process.argv[1] === import.meta.filename) await writeImages(process.argv[2], Number(process.argv[3]));
