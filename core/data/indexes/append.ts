// Writes an index with more vectors. Only those are encoded; the old ones are copied as they are, or cloned.
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { stepwise } from '../../base/steps.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import { requireBackend } from '../../compute/faiss/find-backend.ts';
import type { CallOptions } from '../../compute/vectors/hits.ts';
import { ndarray, type FloatType } from '../../formats/arrays/ndarray.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { ExactWriter, type ExactLayout } from '../../formats/faiss/exact-file.ts';
import { emptied, openRowFile, spliced, type RowFile } from '../../formats/faiss/splice.ts';
import type { StagedOutput } from '../../storage/atomic-output.ts';
import { idLines } from '../../storage/id-table.ts';
import { asFaissIds, numberedIds, type Ids } from '../../storage/ids.ts';
import { readChecksum, writeChecked, type Shared } from '../index-files/checksum.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import type { VectorBlock } from '../vectors/sources/source.ts';
import { asType } from '../vectors/underflow.ts';
import type { Feed } from './feed.ts';
import { HeldIds, readLabels } from './held-ids.ts';
import type { IndexFacts } from './index-folder.ts';
import type { VectorIndex } from './vector-index.ts';

export interface Appended extends Pick<IndexFacts, 'idType' | 'checksum'> {
  added: number;
  skipped: SkippedItem[];
}

/** Checks the index, opens what it holds, and gives `work` the way to write it with more. */
export function withAppender<T>(
  index: VectorIndex,
  staged: StagedOutput,
  context: Context,
  threads: number | undefined,
  work: (held: HeldIds, append: (feed: Feed) => Promise<Appended>) => Promise<T>,
): Promise<T> {
  const call = { signal: context.signal, threads };
  return closing(new FileSource(index.location.file), async (file) => {
    const shared = await index.cloneRows(file, join(staged.path, INDEX_FILE));
    await index.verifyInJob(context, shared);
    await stepwise(index.readIds(), context);
    const rows = openRowFile(file);
    if (rows) {
      const held = new HeldIds(index.idTable, await readLabels(rows, call));
      return work(held, (feed) => appendBySplice({ index, held, feed, staged, call }, rows, shared));
    }
    return closing(await requireBackend().read(file.path, call), async (loaded) => {
      const held = new HeldIds(index.idTable, index.idTable ? new BigInt64Array() : await loaded.ids(call));
      return work(held, (feed) => appendInMemory({ index, held, feed, staged, call }, loaded));
    });
  });
}

interface Job {
  index: VectorIndex;
  held: HeldIds;
  feed: Feed;
  staged: StagedOutput;
  call: CallOptions;
}

interface Added {
  count: number;
  /** Text ids are kept as lines, which take far less memory than strings. */
  ids: (BigInt64Array | Buffer)[];
  skipped: SkippedItem[];
}

async function readAdded(
  feed: Feed,
  dtype: FloatType,
  take: (block: Required<VectorBlock>, first: number) => unknown,
): Promise<Added> {
  const bad = feed.newBadItems();
  const added: Added = { count: 0, ids: [], skipped: bad.skipped };
  for await (const block of feed.blocks(dtype, bad)) {
    await take(block, added.count);
    added.ids.push(asFaissIds(block.ids) ?? idLines(block.ids));
    added.count += block.ids.length;
    feed.settings.context.progress({ stage: 'Adding vectors', done: added.count, total: feed.count, unit: 'vectors' });
  }
  bad.requireSome(added.count, 'vector', { path: feed.parts[0].sources[0] });
  return added;
}

/** The new vectors become a small index of the same type, whose rows then join those of the old one. */
async function appendBySplice(job: Job, rows: RowFile, shared?: Shared): Promise<Appended> {
  const { index, held, feed, staged } = job;
  const { context } = feed.settings;
  const path = join(staged.scratch, INDEX_FILE);
  const { count, ids, skipped } = await (index.layout
    ? writeExact(feed, index.layout, path)
    : writeEncoded(job, rows, path));
  const isText = held.table !== undefined || ids.some((piece) => piece instanceof Buffer);
  const byRow = numberedIds(held.count, count);
  if (isText) await held.writeTable(staged.path, undefined, ids, context);
  else ids.reduce((offset, piece) => (byRow.set(piece as BigInt64Array, offset), offset + piece.length), 0);
  return closing(new FileSource(path), async (file) => {
    const more = openRowFile(file) as RowFile;
    const labels = more.labelledLists ? await readLabels(more, context) : byRow;
    for (let slot = 0; labels !== byRow && slot < count; slot++) labels[slot] = byRow[Number(labels[slot])];
    await checkpoint(context);
    const sides = [
      { ...rows, labels: isText && !held.table ? numberedIds(0, held.count) : held.labels },
      { ...more, labels },
    ];
    const checksum = await writeChecked(
      join(staged.path, INDEX_FILE),
      spliced(sides),
      context,
      rows.file.size + file.size,
      shared,
    );
    return { added: count, idType: isText ? 'text' : 'integer', skipped, checksum };
  });
}

function writeExact(feed: Feed, layout: ExactLayout, path: string): Promise<Added> {
  const { dtype } = layout;
  if (dtype === 'float16' && feed.sources.some((source) => source.dtype !== dtype)) {
    feed.settings.context.warn('The index holds float16, so the new vectors are rounded to that');
  }
  return closing(new ExactWriter(path, layout), async (writer) => {
    const isScaled = feed.settings.metric === 'cosine';
    const added = await readAdded(feed, dtype, (block) => {
      const values = isScaled && ndarray('float32', block.vectors.shape, feed.valuesOf(block));
      writer.append((values ? asType(values, dtype) : block.vectors).bytes);
    });
    writer.finish(added.count, [numberedIds(0, added.count)]);
    return added;
  });
}

async function writeEncoded({ feed, call }: Job, rows: RowFile, path: string): Promise<Added> {
  await writeChecked(path, emptied(rows), feed.settings.context);
  return closing(await requireBackend().read(path, call), async (small) => {
    const added = await readAdded(feed, 'float32', (block) => small.add(feed.valuesOf(block), undefined, call));
    await small.write(path, call);
    return added;
  });
}

/** For a graph, in which a new vector changes the links of old ones. */
async function appendInMemory({ held, feed, staged, call }: Job, loaded: BackendIndex): Promise<Appended> {
  const { context } = feed.settings;
  const labelsOf = (ids: Ids, first: number): BigInt64Array => {
    const labels = held.table ? numberedIds(held.count + first, ids.length) : asFaissIds(ids);
    if (labels) return labels;
    const [place, hint] = [{ path: feed.paths.at(-1) }, 'Build a new index from all the vectors.'];
    throw new BoxwoodError('bad-key', 'the index has integer ids, and these are text', place, { hint });
  };
  const { count, ids, skipped } = await readAdded(feed, 'float32', (block, first) =>
    loaded.add(feed.valuesOf(block), labelsOf(block.ids, first), call),
  );
  if (held.table) await held.writeTable(staged.path, undefined, ids, context);
  const path = join(staged.path, INDEX_FILE);
  await loaded.write(path, call);
  return {
    added: count,
    idType: held.table ? 'text' : 'integer',
    skipped,
    checksum: await readChecksum(path, context),
  };
}
