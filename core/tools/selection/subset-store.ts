// `subset` of a vector store. Rows keep their ids, their metadata and their order.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sizeOnDisk } from '../../base/files.ts';
import { Random } from '../../base/random.ts';
import { counted } from '../../base/wording.ts';
import { inPlace } from '../../data/indexes/hit-metadata.ts';
import { without } from '../../data/vectors/read-vectors.ts';
import { rowsPerBlock } from '../../data/vectors/sources/source.ts';
import { VECTORS_FILE, VectorStore } from '../../data/vectors/store/vector-store.ts';
import { storeOutput, StoreWriter } from '../../data/vectors/store/write-store.ts';
import { storedNpy } from '../../formats/arrays/npy.ts';
import { fileAt } from '../../formats/bytes/file-source.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { rowsWhere } from './collection.ts';
import { drawTarget } from './draw.ts';
import { regularExpression } from './filters.ts';
import { isRowLike, readLongIdList, requireId } from './id-list.ts';
import type { SubsetOptions } from './subset.ts';

const ROWS_AT_ONCE = 1 << 14;
const IDS_NAMED = 5;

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
    await store.load(context);
    const [vectors, links] = [storedNpy(fileAt(join(source, VECTORS_FILE))), resolveProvenance(source)?.links];
    return closing(new StoreWriter(path, store.dim), async (writer) => {
      const copy = (start: number, end: number): void => {
        const marks = isKept.subarray(start, end);
        context.progress({ stage: 'Copying', done: end, total: store.count, unit: 'vectors' });
        if (!marks.includes(1)) return;
        const metadata = store.metadata?.slice(start, end).map((row) => inPlace(row, links) ?? {});
        const whole = { vectors: vectors.rows(start, end), ids: store.ids(start, end), metadata };
        writer.add(marks.includes(0) ? without({ has: (row) => marks[row] === 0 }, whole) : whole);
      };
      await inSteps(store.count, context, copy, Math.min(ROWS_AT_ONCE, rowsPerBlock('float16', store.dim)));
      const { model, partialModel, samples, nextNumber = store.count } = store.facts;
      await writer.finish([source], { numbered: false, model, partialModel, samples, nextNumber }, context);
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
  const given = (...lists: (string | string[] | undefined)[]): (string | string[])[] =>
    lists.filter((list) => list !== undefined);
  const wanted = given(options.ids, options.id);
  const isKept = new Uint8Array(store.count).fill(wanted.length > 0 ? 0 : 1);
  for (const list of wanted) {
    const [reason, hint] = [`there is no such vector in ${store.path}`, '--skip-bad goes on without such ids.'];
    const path = typeof list === 'string' ? list : undefined;
    await mark(isKept, 1, store, list, context, (key) =>
      bad.report(new BoxwoodError('unknown-key', reason, { path, key }, { hint })),
    );
  }
  for (const list of given(options.exclude, options.excludeId)) {
    const first: string[] = [];
    const lacking = await mark(isKept, 0, store, list, context, (id) => first.length < IDS_NAMED && first.push(id));
    const others = lacking > first.length ? ', …' : '';
    if (lacking > 0) context.warn(`The store lacks ${counted(lacking, 'id')} to exclude: ${first.join(', ')}${others}`);
  }
  await matchPatterns(isKept, store, options, context);

  let left = 0;
  await inSteps(store.count, context, (from, to) => isKept.subarray(from, to).forEach((one) => (left += one)));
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

/** Visits the ids that the store lacks, and gives their count. */
function mark(
  marks: Uint8Array,
  value: number,
  store: VectorStore,
  list: string | string[],
  context: Context,
  onUnknown: (id: string) => unknown,
): Promise<number> {
  return closing(new KeyTable(), async (ids) => {
    const { path, lines } = await readLongIdList(list, ids, context);
    await (path === undefined ? store.load(context, false) : store.prepare(context));
    const unknown = await rowsWhere(ids.count, context, (place) => {
      const row = store.findRow(ids.at(place));
      if (row !== undefined) marks[row] = value;
      return row === undefined;
    });
    const each = (work: (place: number) => unknown): Promise<void> =>
      inSteps(unknown.length, context, (from, to) => unknown.subarray(from, to).forEach(work), ROWS_AT_ONCE);
    let isTable = unknown.length === ids.count;
    await each((place) => (isTable &&= isRowLike(ids.at(place))));
    if (lines) await each((place) => requireId(ids.at(place), isTable, { path, line: lines[place] }, () => false));
    await each((place) => onUnknown(ids.at(place)));
    return unknown.length;
  });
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
  if (key ?? text) await store.load(context, text !== undefined);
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
