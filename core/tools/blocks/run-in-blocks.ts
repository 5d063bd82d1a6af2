// Work in blocks, which ranks share and a restart keeps. Whoever finds them all finished writes the output.
import { existsSync } from 'node:fs';
import type { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import type { BoxwoodError } from '../../base/errors.ts';
import { ownsBlock, resolveRank, type Rank } from '../../compute/slurm/rank.ts';
import { checkReplaceable, type OutputSpec } from '../../storage/atomic-output.ts';
import { clearUp } from '../../storage/remove-own.ts';
import { hiddenBeside } from '../../storage/staging.ts';
import { hashOf, itemsIn, planBlocks, removeBlocks, type Block, type BlockItem } from './block-files.ts';

export interface BlockOptions extends Partial<Rank> {
  source: string;
  blockSize?: number;
  blocksOnly: boolean;
}

export interface BlockJob<Item extends BlockItem> {
  output: OutputSpec;
  /** What an item is called. */
  noun: string;
  /** The items of each block. */
  groups: (() => Item[])[];
  bad: BadItems;
  /** Whatever else decides a block's content. */
  settings: unknown;
  /** Whatever decides the output, but no block. */
  joinSettings?: unknown[];
  /** The one that `join` was given, if the output exists. */
  storedFingerprint(): string | undefined;
  isFinished(block: Block<Item>): boolean;
  /** Writes each of these blocks as soon as it can. */
  compute(blocks: Block<Item>[]): Promise<void>;
  join(blocks: Block<Item>[], fingerprint: string): Promise<void>;
}

export interface BlockRun {
  /** Whether the output is there, by this run or another rank's. */
  isWritten: boolean;
  /** The items of all ranks. */
  count: number;
  total: number;
  /** The blocks that this run made. */
  made: number;
  missing: number;
}

export async function runInBlocks<Item extends BlockItem>(
  job: BlockJob<Item>,
  options: BlockOptions,
  context: Context,
): Promise<BlockRun> {
  const rank = resolveRank(options);
  const folder = hiddenBeside(job.output.path, 'blocks');
  const blocks = await planBlocks(folder, job.groups, job.settings, context);
  const run = { isWritten: false, count: itemsIn(blocks), total: blocks.length, made: 0, missing: 0 };
  job.bad.requireSome(run.count, job.noun, { path: options.source });
  const fingerprint = hashOf([...blocks.map(({ hash }) => hash), ...(job.joinSettings ?? [])]);
  const written = (): BlockRun => ({ ...run, isWritten: true, missing: 0 });
  // A rank may start or end after another has written the output.
  const isDoneByOthers = (): boolean => rank.world > 1 && job.storedFingerprint() === fingerprint;
  if (isDoneByOthers()) return written();
  checkReplaceable(job.output);

  const own: Block<Item>[] = [];
  for (const [number, block] of blocks.entries()) {
    if (!ownsBlock(rank, number)) continue;
    if (job.isFinished(block))
      context.progress({ stage: 'Checking saved blocks', done: number + 1, total: run.total, unit: 'blocks' });
    else own.push(block);
    await checkpoint(context);
  }
  if (own.length > 0) await job.compute(own);
  run.made = own.length;
  run.missing = blocks.filter(({ path }) => !existsSync(path)).length;
  if (isDoneByOthers()) return written();
  if (run.missing > 0 || options.blocksOnly) return run;

  try {
    await job.join(blocks, fingerprint);
  } catch (error) {
    if (isDoneByOthers()) return written();
    if (rank.world > 1 && (error as BoxwoodError).code === 'output-busy') return run;
    throw error;
  }
  clearUp(folder, context, () => removeBlocks(folder));
  return written();
}
