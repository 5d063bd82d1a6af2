// A block-wise build. The first rank to arrive trains; each encodes its own blocks; the last to finish adds them all.
// No rank waits for another to arrive, so they may run together, one after the other, or again after a kill.
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { formatBytes } from '../../base/wording.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import { ownsBlock, type Rank } from '../../compute/slurm/rank.ts';
import { inTurn } from '../../compute/slurm/turns.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { readFaissHeader } from '../../formats/faiss/faiss-file.ts';
import { checkReplaceable } from '../../storage/atomic-output.ts';
import { ID_TABLE_FILE } from '../../storage/id-table.ts';
import { changeStamp } from '../../storage/open-cache.ts';
import { readProvenance } from '../../storage/provenance.ts';
import { clearUp } from '../../storage/remove-own.ts';
import { clearLeftovers } from '../../storage/staging.ts';
import { checksumOf } from '../index-files/checksum.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import { createIndex, finishIndex, reportOf, trainIndex, type Build } from './build-steps.ts';
import { buildWhole, outputSpecOf, writeIndexFolder } from './build-whole.ts';
import { isExactRequest } from './choose.ts';
import { CodeBlocks } from './code-blocks.ts';
import { chooseIndex } from './contest.ts';
import type { Rows } from './feed.ts';
import type { BuiltIndex, IndexFacts } from './index-folder.ts';
import { countOf } from './survey.ts';
import { WorkFolder, type Plan } from './work-folder.ts';

const MAX_BLOCK_BYTES = 1 << 30;

/** The step after which to stop. A scheduler runs each as a job of its own. */
export type Phase = 'train' | 'encode' | 'merge';

export interface Sharing extends Rank {
  blockSize: number;
  phase?: Phase;
}

type BlockBuild = Build & Sharing & { key: string; folder: WorkFolder };

export async function buildInBlocks(whole: Build, sharing: Sharing): Promise<BuiltIndex> {
  const { feed, request, metric, out, work } = whole;
  const { context } = feed.settings;
  const inputs: unknown[] = [feed.parts, feed.paths.map(changeStamp), request, metric, sharing.blockSize];
  if (feed.sources[0].samples) inputs.push(feed.sources[0].samples.madeFrom.rowsDigest);
  const key = createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 16);
  const build: BlockBuild = { ...whole, ...sharing, key, folder: new WorkFolder(out) };

  const plan = await inTurn(out, context, async () => finished(build) ?? prepare(build));
  if (!('formatVersion' in plan)) return plan;
  let index: BackendIndex | undefined;
  try {
    const opened = (index = await requireBackend().read(build.folder.emptyIndex, work));
    const { codeSize } = opened.describe();
    if (!codeSize) throw new BoxwoodError('unavailable', 'the native backend began this build, and only it can go on');
    const blocks = new CodeBlocks(build.folder.path, {
      ...build,
      count: plan.count,
      codeSize,
      stamp: build.folder.stampOf(plan),
    });
    const own = blocks.all.filter((_, number) => build.phase !== 'train' && ownsBlock(build, number));
    let encoded = await encodeMissing(build, plan, opened, blocks, own);
    return await inTurn(out, context, async () => {
      const total = blocks.all.length;
      const missing = blocks.all.filter((block) => !existsSync(blocks.pathOf(block))).length;
      const done = finished(build);
      if (done) return done;
      if (missing > 0 || build.phase === 'train' || build.phase === 'encode') {
        return { ...reportOf(build, plan), blocks: { total, encoded, missing } };
      }
      const built = await writeIndexFolder(build, async (folder) => {
        const trained = build.folder.readTrained(plan);
        for (const block of blocks.all) {
          let codes = await blocks.read(block);
          // Another rank's block may have been damaged since it was written.
          if (!codes) encoded += await encodeMissing(build, plan, opened, blocks, [block]);
          codes ??= await blocks.read(block);
          if (!codes) throw new BoxwoodError('io-error', 'it cannot be read back', { path: blocks.pathOf(block) });
          await opened.addCodes(codes, trained.labels.subarray(block.start, block.end), work);
          context.progress({ stage: 'Adding codes', done: block.end, total: plan.count, unit: 'vectors' });
        }
        if (plan.idType === 'text')
          copyFileSync(join(build.folder.trained, ID_TABLE_FILE), join(folder, ID_TABLE_FILE));
        return finishIndex(build, opened, trained, folder);
      });
      clearUp(build.folder.path, context, () => build.folder.remove());
      return { ...built, blocks: { total, encoded, missing } };
    });
  } catch (error) {
    // The merge removes the folder from under a rank that had nothing left to do.
    const done = context.signal.aborted ? undefined : await inTurn(out, context, async () => finished(build));
    if (done) return done;
    throw error;
  } finally {
    index?.close();
  }
}

/** The result, if another rank has completed this very build, or a kill came just before the blocks were removed. */
function finished(build: BlockBuild): BuiltIndex | undefined {
  const { out, key, world, phase, folder } = build;
  const file = join(out, INDEX_FILE);
  if (!existsSync(file) || (world === 1 && !phase && !existsSync(folder.path))) return undefined;
  const facts = readProvenance<IndexFacts>(out)?.options as IndexFacts | undefined;
  if (facts?.blocks?.key !== key || sizeOnDisk(file) === 0 || checksumOf(file).crc !== facts.checksum?.crc)
    return undefined;
  clearLeftovers(out);
  clearUp(folder.path, build.work, () => folder.remove());
  const { count } = withFile(file, readFaissHeader);
  return reportOf(build, { ...facts, ...facts.blocks, count }, { path: out, bytes: sizeOnDisk(out) });
}

/** Trains, unless that is done. A type that takes no codes is built whole, here and now. */
async function prepare(build: BlockBuild): Promise<Plan | BuiltIndex> {
  const { feed, request, folder, key, work } = build;
  checkReplaceable(outputSpecOf(build));
  folder.requireOurs();
  const earlier = folder.readPlan();
  if (earlier?.key === key) return earlier;
  if (earlier && !build.force) {
    const reason = 'it holds an unfinished build from other vectors or options; --force starts again';
    throw new BoxwoodError('output-exists', reason, { path: folder.path });
  }
  folder.remove();
  if (isExactRequest(request)) return buildWhole(build);
  const expected = await countOf(feed);
  const choice = await chooseIndex(build, expected);
  const { factory, dtype } = choice;
  if (dtype) return buildWhole(build);
  return closing(await createIndex(build, factory), async (index) => {
    const { codeSize } = index.describe();
    if (!codeSize) {
      feed.settings.context.warn(
        `${factory} takes no blocks of codes from this backend, so one process adds all vectors`,
      );
      return buildWhole(build);
    }
    if (Math.min(expected, build.blockSize) * codeSize > MAX_BLOCK_BYTES) {
      const reason = `a block of codes would pass ${formatBytes(MAX_BLOCK_BYTES)}`;
      throw new BoxwoodError('limit-exceeded', reason, {}, { hint: 'Use a smaller --block-size.' });
    }
    return folder.writePlan(key, index, work, (ids) => trainIndex(build, index, choice, expected, ids));
  });
}

/** Returns how many of `wanted` had to be encoded. */
async function encodeMissing(
  { feed, work }: Build,
  plan: Plan,
  index: BackendIndex,
  blocks: CodeBlocks,
  wanted: Rows[],
): Promise<number> {
  const { context } = feed.settings;
  const missing: Rows[] = [];
  for (const block of wanted) {
    if (await blocks.read(block)) continue;
    if (existsSync(blocks.pathOf(block))) context.warn(`${blocks.pathOf(block)} is damaged, and is encoded again`);
    missing.push(block);
  }
  const total = missing.reduce((sum, { start, end }) => sum + end - start, 0);
  let done = 0;
  let written = 0;
  let pieces: Uint8Array[] = [];
  for await (const { start, end, values } of feed.batches(plan.count, missing)) {
    pieces.push(await index.encode(values, work));
    if (end === missing[written].end) {
      await blocks.write(missing[written++], Buffer.concat(pieces), work);
      pieces = [];
    }
    context.progress({ stage: 'Encoding blocks', done: (done += end - start), total, unit: 'vectors' });
  }
  return written;
}
