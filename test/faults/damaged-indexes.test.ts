import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { Random } from '../../core/base/random.ts';
import { memorySource } from '../../core/formats/bytes/byte-source.ts';
import { requireSoundStructure } from '../../core/formats/faiss/structure/walk.ts';
import { runOperation } from '../../core/operations/run.ts';
import { boxwood } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { python } from '../support/python.ts';
import { clusteredMatrix, writeNpy } from '../support/vectors.ts';
import { cappedEngine, flipped, isFault, offsetDrawer } from './engine.ts';
import { rounds } from './processes.ts';

/** Every way in which FAISS 1.7.4 stores a searchable float index. `ip` marks a metric, `map` a saved map of ids. */
const TYPES = `
  Flat | IDMap,Flat ip | IDMap2,SQfp16 | SQ8 | SQ4 ip | SQ6 | PQ4x4 | PQ4x4fs | PQ4x4fs ip | LSHrt | LSH
  RQ2x4 | RQ2x4_Nqint8 | RQ2x4_Ncqint4 | LSQ2x4_Nfloat | PRQ2x2x4 | PLSQ2x2x4 ip | RQ2x4fs_32_Nrq2x4 | LSQ2x4fs ip
  IVF4,Flat | IVF4,Flat map | IVF32,Flat ip | IDMap,IVF4,SQ8 | IVF4,PQ4x4 | IVF4,PQ2+2 | IVF4,PQ4x4fs | IVF4,PQ4x4fsr
  IVF4,RQ2x4 | IVF4,LSQ2x4_Nfloat | IVF4,PRQ2x2x4 ip | IVF4,RQ2x4fs_32_Nrq2x4 | IVF4_HNSW4,SQfp16 | IMI2x2,Flat
  IVF16(RCQ2x2),Flat | HNSW4 | IDMap2,HNSW4 ip | HNSW4_SQ8 | HNSW4_PQ2 | NSG8,Flat | NSG8,SQ8
  OPQ2,PQ2x4 | PCAR4,L2norm,Flat | RR8,SQ8 | ITQ4,LSH | Pad12,Flat | IVF4,PQ4x4fs,RFlat | PQ4x4,Refine(SQ8)`
  .trim()
  .split(/\s*[|\n]\s*/);

const folder = mkdtempSync(join(tmpdir(), 'boxwood-test-'));
afterAll(() => rmSync(folder, { recursive: true }));
const queries = writeNpy(join(folder, 'queries.npy'), clusteredMatrix(3, 8, 2));
const ask = cappedEngine();
let files;

function fileOf(context, type) {
  const vectors = writeNpy(join(folder, 'vectors.npy'), clusteredMatrix(300, 8));
  files ??= python(context)(
    `
    import faiss, numpy as np
    faiss.omp_set_num_threads(1)
    vectors = np.load(args["vectors"])
    result = {}
    for number, name in enumerate(args["types"]):
        factory, *marks = name.split()
        index = faiss.index_factory(8, factory, faiss.METRIC_INNER_PRODUCT if "ip" in marks else faiss.METRIC_L2)
        if hasattr(index, "do_polysemous_training"): index.do_polysemous_training = False
        index.train(vectors)
        rows = vectors[:120 if "NSG" in factory else 12 if "IVF32" in factory else 40]
        index.add_with_ids(rows, np.arange(len(rows))) if "IDMap" in factory else index.add(rows)
        if "map" in marks: index.make_direct_map()
        result[name] = f"{args['folder']}/{number}.faiss"
        faiss.write_index(index, result[name])
    `,
    { vectors, types: TYPES, folder },
  );
  return files[type];
}

test.for(TYPES)("another tool's %s, cut or with a flipped bit, gives hits or a clear error", async (type, context) => {
  const whole = readFileSync(fileOf(context, type));
  const scratch = tempFolder();
  let copies = 0;
  const open = async (bytes) => {
    const index = join(scratch, `${copies++}.faiss`);
    writeFileSync(index, bytes);
    const search = (query) => ask('index search', { index, k: 5, device: 'cpu', threads: 1, ...query });
    const outcome = await search({ queries });
    return outcome.code ? [outcome] : [outcome, await search({ id: '3' })];
  };
  expect(requireSoundStructure(memorySource(whole)).isWhole).toBe(true);
  expect((await open(whole))[0]).toMatchObject({ result: { results: { length: 3 } } });

  const random = new Random(TYPES.indexOf(type) + 1);
  for (const length of [
    whole.length - 1,
    ...Array.from({ length: rounds(3) }, () => 32 + random.below(whole.length - 32)),
  ]) {
    expect((await open(whole.subarray(0, length)))[0], `cut to ${length}`).toMatchObject({ code: 'truncated' });
  }
  const [draw, faults] = [offsetDrawer(whole, random), []];
  let refused = 0;
  for (let round = 0; round < rounds(40); round++) {
    const [offset, bit] = [draw(), random.below(8)];
    const outcomes = await open(flipped(whole, offset, bit));
    if (outcomes[0].code) refused++;
    faults.push(
      ...outcomes.filter(isFault).map(({ code, message }) => `${offset}/${whole.length}.${bit} ${code} ${message}`),
    );
  }
  expect(faults).toEqual([]);
  expect(refused).toBeGreaterThan(0);
});

test.for(['SQ8', 'PQ4x4', 'IVF4,Flat', 'IVF4,PQ4x4', 'IVF4_HNSW4,SQfp16'])(
  'a flipped bit in the tag of %s, which may name another type, is survived',
  async (type, context) => {
    const [whole, scratch] = [readFileSync(fileOf(context, type)), tempFolder()];
    for (let bit = 0; bit < 32; bit++) {
      const index = join(scratch, `${bit}.faiss`);
      writeFileSync(index, flipped(whole, bit >> 3, bit & 7));
      expect([await ask('index search', { index, queries, device: 'cpu' })].filter(isFault), `bit ${bit}`).toEqual([]);
    }
  },
);

test.for([undefined, 'IVF4,PQ4x4np', 'HNSW4'])('in our own index (%s), every flipped bit is found', async (factory) => {
  const index = join(tempFolder(), 'index');
  const sources = [writeNpy(join(tempFolder(), 'vectors.npy'), clusteredMatrix(300, 8))];
  await runOperation('index build', { sources, factory, out: index });
  const [file, random] = [join(index, 'index.faiss'), new Random(1)];
  const whole = readFileSync(file);
  for (let round = 0; round < rounds(30); round++) {
    // A new file, since an engine may still have the last one mapped.
    rmSync(file);
    writeFileSync(file, flipped(whole, random.below(whole.length), random.below(8)));
    const { code } = await ask('index search', { index, queries, device: 'cpu' });
    expect(['corrupt', 'truncated', 'unknown-format', 'unsupported-format']).toContain(code);
  }
  const { status, stderr } = boxwood(['index', 'search', index, '--queries', queries]);
  expect([status, stderr]).toEqual([1, expect.stringContaining(file)]);
});
