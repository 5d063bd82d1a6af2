// `subset` of a vector store. Rows keep their ids, their metadata and their order.
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { Random } from '../../base/random.ts';
import { counted, someOf } from '../../base/wording.ts';
import { inPlace } from '../../data/indexes/hit-metadata.ts';
import { without } from '../../data/vectors/read-vectors.ts';
import { openVectorSources } from '../../data/vectors/sources/formats.ts';
import { VectorStore } from '../../data/vectors/store/vector-store.ts';
import { storeOutput, StoreWriter } from '../../data/vectors/store/write-store.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { drawTarget } from './draw.ts';
import { regularExpression } from './filters.ts';
import { idLists, requireIds, type IdList } from './id-list.ts';
import type { SubsetOptions } from './subset.ts';

const ROWS_AT_ONCE = 1 << 14;

export interface StoreSubset {
  kind: 'vectors';
  path: string;
  count: number;
  bytes: number;
  total: number;
  skipped: SkippedItem[];
}

export async function subsetStore(options: SubsetOptions, context: Context): Promise<StoreSubset> {
  const { source, out, force, ids = [], exclude = [] } = options;
  const [store, bad] = [new VectorStore(source), new BadItems(options.skipBad)];
  const count = await writeOutput(storeOutput(out, force, [source, ids, exclude].flat()), context, async ({ path }) => {
    const { isKept } = await chooseRows(store, options, bad, context);
    const [[vectors], links] = [await openVectorSources([source]), resolveProvenance(source)?.links];
    return closing(new StoreWriter(path, store.dim), async (writer) => {
      let done = 0;
      for await (const block of vectors.blocks({ bad, context })) {
        const [start, end] = [done, (done += block.vectors.shape[0])];
        const marks = isKept.subarray(start, end);
        context.progress({ stage: 'Copying', done, total: store.count, unit: 'vectors' });
        await checkpoint(context);
        if (!marks.includes(1)) continue;
        const metadata = store.metadata?.slice(start, end).map((row) => inPlace(row, links) ?? {});
        const whole = { vectors: block.vectors, ids: block.ids ?? store.ids(start, end), metadata };
        writer.add(marks.includes(0) ? without({ has: (row) => marks[row] === 0 }, whole) : whole);
      }
      const { model, partialModel, samples, nextNumber = store.count } = store.facts;
      writer.finish([source], { numbered: false, model, partialModel, samples, nextNumber });
      return writer.count;
    });
  });
  return { kind: 'vectors', path: out, count, bytes: sizeOnDisk(out), total: store.count, skipped: bad.skipped };
}

export async function countStoreSubset(
  options: SubsetOptions,
  context: Context,
): Promise<{ count: number; total: number }> {
  const store = new VectorStore(options.source);
  return {
    count: (await chooseRows(store, options, new BadItems(options.skipBad), context)).count,
    total: store.count,
  };
}

async function chooseRows(
  store: VectorStore,
  options: SubsetOptions,
  bad: BadItems,
  context: Context,
): Promise<{ isKept: Uint8Array; count: number }> {
  const wanted = await idLists(options.ids, options.id, context);
  const isKept = new Uint8Array(store.count).fill(wanted.length > 0 ? 0 : 1);
  for (const list of wanted) {
    for (const key of await mark(isKept, 1, store, list, context)) {
      const [reason, hint] = [`there is no such vector in ${store.path}`, '--skip-bad goes on without such ids.'];
      bad.report(new BoxwoodError('unknown-key', reason, { path: list.path, key }, { hint }));
    }
  }
  for (const list of await idLists(options.exclude, options.excludeId, context)) {
    const unknown = await mark(isKept, 0, store, list, context);
    if (unknown.length > 0)
      context.warn(`The store lacks ${counted(unknown.length, 'id')} to exclude: ${someOf(unknown)}`);
  }
  await matchPatterns(isKept, store, options, context);

  let left = isKept.reduce((sum, one) => sum + one, 0);
  const target = drawTarget(options, left) ?? left;
  if (target > left) context.warn(`${counted(left, 'vector')} drawn instead of ${target}, because there are no more`);
  const [random, drawn] = [new Random(options.seed), Math.min(target, left)];
  // Each row is taken with the chance that fills the draw exactly.
  for (let row = 0, needed = drawn; row < store.count; row++) {
    if (isKept[row] && (needed === left-- || random.below(left + 1) < needed)) needed--;
    else isKept[row] = 0;
    if (options.invert) isKept[row] ^= 1;
    if (row % ROWS_AT_ONCE === 0) await checkpoint(context);
  }
  const count = options.invert ? store.count - drawn : drawn;
  if (count > 0) return { isKept, count };
  const reason = `none of its ${counted(store.count, 'vector')} is chosen, so nothing was written`;
  throw new BoxwoodError('empty-input', reason, { path: store.path });
}

/** Gives the ids that the store lacks. */
async function mark(
  marks: Uint8Array,
  value: number,
  store: VectorStore,
  list: IdList,
  context: Context,
): Promise<string[]> {
  if (list.path !== undefined) await store.prepare(context);
  const unknown: string[] = [];
  let done = 0;
  for (const id of list.ids) {
    const row = store.findRow(id);
    if (row === undefined) unknown.push(id);
    else marks[row] = value;
    if (done++ % ROWS_AT_ONCE === 0) await checkpoint(context);
  }
  if (unknown.length > 0) requireIds(list, (id) => store.findRow(id) !== undefined);
  return unknown;
}

async function matchPatterns(
  isKept: Uint8Array,
  store: VectorStore,
  options: SubsetOptions,
  context: Context,
): Promise<void> {
  const key = options.keyPattern === undefined ? undefined : regularExpression(options.keyPattern, '--key-pattern');
  const text = options.textPattern === undefined ? undefined : regularExpression(options.textPattern, '--text-pattern');
  let hasTexts = false;
  for (let start = 0; (key ?? text) && start < store.count; start += ROWS_AT_ONCE) {
    const [ids, metadata] = [
      store.ids(start, start + ROWS_AT_ONCE),
      text && store.metadata?.slice(start, start + ROWS_AT_ONCE),
    ];
    for (let row = 0; row < ids.length; row++) {
      const words = metadata?.[row].text ?? metadata?.[row].caption;
      hasTexts ||= typeof words === 'string';
      if (key?.test(String(ids[row])) === false || (text && !(typeof words === 'string' && text.test(words))))
        isKept[start + row] = 0;
    }
    await checkpoint(context);
  }
  if (text && !hasTexts)
    throw new BoxwoodError('missing-field', 'it has no texts for --text-pattern', { path: store.path });
}
