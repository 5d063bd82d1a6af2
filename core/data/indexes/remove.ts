// Takes vectors out of an index, and notes their ids so that a rebuild leaves them out too.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { closing } from '../../base/closing.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { stepwise } from '../../base/steps.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { openRowFile, spliced } from '../../formats/faiss/splice.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { IdTableWriter } from '../../storage/id-table.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { keepingAttached } from '../datasets/keep-attached.ts';
import { writeChecked } from '../index-files/checksum.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import { splitRegionId } from '../images/region-id.ts';
import { ownFolder } from './change.ts';
import { HeldIds, readLabels } from './held-ids.ts';
import { sealIndex } from './index-folder.ts';
import { REMOVED_FILE, type Stretch } from './removed-ids.ts';
import { recordedParts, removedIdsOf } from './sources.ts';
import { VectorIndex } from './vector-index.ts';

const IDS_AT_ONCE = 1 << 16;

export interface RemoveOptions {
  index: string;
  /** `path` is the file that a list came from. */
  lists: { path?: string; ids: Iterable<string> }[];
  skipBad: boolean;
}

export interface Removal {
  path: string;
  /** What remains. */
  count: number;
  removed: number;
  bytes: number;
  skipped: SkippedItem[];
}

export function removeFromIndex(options: RemoveOptions, context: Context): Promise<Removal> {
  const { folder } = ownFolder(options.index);
  return keepingAttached(folder, context, () =>
    writeOutput({ path: folder, force: true, folder: LAYOUTS.index }, context, async ({ path: staged }) => {
      const index = new VectorIndex(folder);
      await index.verifyInJob(context);
      await stepwise(index.readIds(), context);
      return closing(new FileSource(index.location.file), (file) => writeRest(index, file, staged, options, context));
    }),
  );
}

async function writeRest(
  index: VectorIndex,
  file: FileSource,
  staged: string,
  options: RemoveOptions,
  context: Context,
): Promise<Removal> {
  const { folder: path, provenance } = ownFolder(index.location.folder as string);
  const rows = openRowFile(file);
  if (!rows) {
    const { factory = 'this type' } = provenance.options;
    const reason = `vectors cannot be taken out of ${factory}, because those that stay depend on them`;
    const hint = `Run "boxwood index rebuild --factory Flat", remove them, and rebuild with --factory ${factory}.`;
    throw new BoxwoodError('unsupported-format', reason, { path }, { hint });
  }
  const held = new HeldIds(index.idTable, await readLabels(rows, context));
  const bad = new BadItems(options.skipBad);
  const stays = await placesThatStay(held, provenance.options.pool === 'regions', options, bad, context);
  let count = 0;
  await inSteps(stays.length, context, (from, to) => stays.subarray(from, to).forEach((one) => (count += one)));
  bad.requireSome(held.count - count, 'id', { path: options.lists[0].path });
  if (count === 0)
    throw new BoxwoodError('empty-input', 'that would remove every vector, so nothing was changed', { path });

  const earlier = removedIdsOf(provenance);
  const list = new IdTableWriter(join(staged, REMOVED_FILE));
  if (earlier) list.add(earlier.table.lines(0, earlier.count));
  let gone: string[] = [];
  for (let place = stays.indexOf(0); place >= 0; place = stays.indexOf(0, place + 1)) {
    if (gone.push(held.table?.idAt(place) ?? String(held.labels[place])) < IDS_AT_ONCE) continue;
    list.add(gone);
    gone = [];
    await checkpoint(context);
  }
  list.add(gone);
  list.finish();

  if (held.table) await held.writeTable(staged, stays, [], context);
  const isKept = held.table ? await renumber(held.labels, stays, context) : stays;
  const pieces = spliced([{ ...rows, labels: held.labels, isKept }]);
  const checksum = await writeChecked(join(staged, INDEX_FILE), pieces, context, file.size);
  const [start, removed] = [earlier?.count ?? 0, held.count - count];
  const parts = recordedParts(provenance).map((part) => ({
    ...part,
    removed: [part.removed?.[0] ?? start, start + removed] as Stretch,
  }));
  const { sources, options: facts, links } = provenance;
  const bytes = sealIndex(
    staged,
    sources,
    { ...facts, parts, blocks: undefined },
    links.carried([sources, facts]),
    checksum,
  );
  return { path, count, removed, bytes, skipped: bad.skipped };
}

/** A 1 for each place. Among regions, an image's key stands for all of its own. */
async function placesThatStay(
  held: HeldIds,
  isOfRegions: boolean,
  { lists, index }: RemoveOptions,
  bad: BadItems,
  context: Context,
): Promise<Uint8Array> {
  const stays = new Uint8Array(held.count).fill(1);
  const absent = (key: string, path: string | undefined): void => {
    const hint = '--skip-bad goes on without such ids.';
    bad.report(new BoxwoodError('unknown-key', 'the index has no such id', { path: path ?? index, key }, { hint }));
  };
  const images = new Map<string, { path?: string; isFound?: boolean }>();
  await held.prepare(context);
  let done = 0;
  for (const { path, ids } of lists) {
    for (const id of ids) {
      const place = held.placeOf(id);
      if (place !== undefined) stays[place] = 0;
      else if (isOfRegions) images.set(id, { path });
      else absent(id, path);
      if (++done % 1024 === 0) await checkpoint(context);
    }
  }
  for (let place = 0; held.table && images.size > 0 && place < held.count; place++) {
    const image = images.get(splitRegionId(held.table.idAt(place)).key);
    if (image) [image.isFound, stays[place]] = [true, 0];
    if (place % IDS_AT_ONCE === 0) await checkpoint(context);
  }
  for (const [key, { path, isFound }] of images) if (!isFound) absent(key, path);
  return stays;
}

/** Labels are places in the table, so they close up with it. Gives a 1 for each slot that stays. */
async function renumber(labels: BigInt64Array, stays: Uint8Array, context: Context): Promise<Uint8Array> {
  const [places, isKept] = [new Uint32Array(stays.length), new Uint8Array(labels.length)];
  for (let place = 1; place < stays.length; place++) places[place] = places[place - 1] + stays[place - 1];
  for (let slot = 0; slot < labels.length; slot++) {
    const place = Number(labels[slot]);
    isKept[slot] = stays[place];
    labels[slot] = BigInt(places[place]);
    if (slot % IDS_AT_ONCE === 0) await checkpoint(context);
  }
  return isKept;
}
