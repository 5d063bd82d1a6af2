// Rebuilds side files from the records. Each old one is kept beside the new, and no record changes.
import { existsSync, mkdirSync, renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { Column, eachRow, RowMap } from '../../base/columns.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { writeListedKeys } from '../../data/images/image-listing.ts';
import { writeNbbRows } from '../../data/images/nbb-file.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { IMAGES_FILE, LENGTHS_FILE, META_FILE, saveSideFiles, TEXTS_FILE } from '../../data/text/side-files.ts';
import type { ByteSource } from '../../formats/bytes/byte-source.ts';
import { fileAt } from '../../formats/bytes/file-source.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { textAddon } from '../../native/text.ts';
import { Appender } from '../../storage/appender.ts';
import { writeSeparateOutputs } from '../../storage/atomic-output.ts';
import { isLmdbFolder, LMDB_DATA_FILE, LmdbReader } from '../../storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { mapFile } from '../../storage/map-file.ts';
import { clearLeftoversIn } from '../../storage/staging.ts';
import type { ImageScan } from './check-images.ts';
import type { TextScan } from './check-texts.ts';
import type { Scanned } from './problems.ts';
import { mendedMeta } from './repair-meta.ts';

const CHUNK_BYTES = 1 << 20;

export interface Repair {
  /** The file that was written. */
  path: string;
  /** Where the old one is kept, if there was one. */
  backup?: string;
}

interface Replacement {
  path: string;
  write(staged: string, scratch: string): Promise<void>;
  /** What to keep, and the name to which `.bak` is added. */
  old?: { name: string; bytes: ByteSource };
}

export async function repairImages({ findings, scan }: Scanned<ImageScan>, context: Context): Promise<Repair[]> {
  const { records, listedKeys, nbbPath, counts } = scan;
  const { keys } = records;
  let ordered: Promise<Uint32Array> | undefined;
  const order = (): Promise<Uint32Array> =>
    (ordered ??= keepingOrder([listedKeys, counts?.rows], records, keys, context));
  for (const folder of nbbPath ? [findings.path, dirname(nbbPath)] : [findings.path]) clearLeftoversIn(folder);
  const replacements: Replacement[] = [];
  if (nbbPath && (!counts || findings.has('nbb-mismatch'))) {
    const mended = (image: number): number | undefined => {
      const [old, nbb] = [counts?.get(image), records.factsOf(image)?.nbb];
      return old !== undefined && (!nbb || (old >= nbb.least && old <= nbb.most)) ? old : nbb?.likeliest;
    };
    // The twin variant shares the file, and may hold images that this one has lost.
    const twin = findings.path.endsWith('_compressed')
      ? findings.path.replace(/_compressed$/, '')
      : `${findings.path}_compressed`;
    const lost = new Column();
    await counts?.each(context, (image) => records.has(image) || lost.push(image));
    let twinHolds = 0;
    if (lost.length > 0 && isLmdbFolder(twin)) {
      await closing(new LmdbReader(twin), (lmdb) =>
        eachRow(lost.length, context, (place) => (twinHolds ||= lmdb.find(keys.at(lost.get(place))) ? 1 : 0)),
      );
    }
    const write = async (staged: string): Promise<void> => writeNbbRows(staged, keys, await order(), mended, context);
    if (twinHolds > 0) context.warn(`${nbbPath} was left alone: it is right for ${twin}, which holds more images`);
    else replacements.push({ path: nbbPath, old: oldFile(nbbPath), write });
  }
  if (listedKeys && !findings.has('keys-mismatch')) return replace(replacements, context);
  context.warn(`Mending ${KEYS_ENTRY} rewrites ${findings.path}, so what was made from it may call it changed`);
  return closing(new LmdbReader(findings.path), (lmdb) => {
    const bytes = lmdb.sourceOf(KEYS_ENTRY);
    replacements.push({
      path: join(findings.path, LMDB_DATA_FILE),
      old: bytes && { name: join(findings.path, `${KEYS_ENTRY}.json`), bytes },
      async write(staged, scratch) {
        await writeListedKeys(join(scratch, KEYS_ENTRY), keys, await order(), context);
        await copyWithKeys(lmdb, scratch, join(scratch, KEYS_ENTRY), records.size, context);
        renameSync(join(scratch, LMDB_DATA_FILE), staged);
      },
    });
    return replace(replacements, context);
  });
}

export async function repairTexts(
  { findings, scan }: Scanned<TextScan>,
  context: Context,
  tokenizer?: string,
): Promise<Repair[]> {
  const { records, listed, isReferring } = scan;
  const { path: folder } = findings;
  clearLeftoversIn(folder);
  const problems = findings.problems().filter(({ repairable }) => repairable);
  const named = new Set(problems.flatMap(({ unit, keys }) => (unit === 'file' ? keys : [])));
  // The three files list the same texts, so a change to that list changes them all.
  const relists = findings.has('missing-record', 'unlisted-record') || named.has(LENGTHS_FILE);
  if (relists || findings.has('wrong-length')) named.add(LENGTHS_FILE);
  if (findings.has('txt2img-mismatch')) named.add(IMAGES_FILE);
  if (findings.has('img2txts-mismatch')) named.add(TEXTS_FILE);
  for (const name of relists && !isReferring ? [IMAGES_FILE, TEXTS_FILE] : []) {
    if (isFile(join(folder, name))) named.add(name);
  }
  const meta = await mendedMeta(findings, tokenizer, context);
  if (meta) named.add(META_FILE);
  else named.delete(META_FILE);

  let rebuilt: string | undefined;
  const rebuild = async (scratch: string): Promise<string> => {
    const { ids, imageKeys, images, size } = records;
    const all = { size, has: (row: number) => records.has(row), rows: { get: (row: number) => row } };
    const order = await keepingOrder(listed, all, ids, context);
    const lengths = new Uint32Array(size);
    let count = 0;
    await eachRow(size, context, (place) => {
      const length = records.lengthAt(order[place]);
      if (length !== undefined) lengths[(order[count++] = order[place])] = length;
    });
    const rows = order.subarray(0, count);
    const texts = new (textAddon().ChosenTexts)(ids.native, imageKeys.native, rows, lengths, ...images.toArrays(size));
    await saveSideFiles(scratch, texts, meta ?? new Map(), context);
    return scratch;
  };
  const replacements = Array.from(named, (name): Replacement => {
    const path = join(folder, name);
    const write = async (staged: string, scratch: string): Promise<void> =>
      renameSync(join((rebuilt ??= await rebuild(scratch)), name), staged);
    return { path, old: oldFile(path), write };
  });
  return replace(replacements, context);
}

/** The listed rows that have a record, in their order, and then the other records. */
async function keepingOrder(
  listed: (Column | undefined)[],
  records: Pick<RowMap, 'size' | 'has'> & { rows: Pick<Column, 'get'> },
  keys: KeyTable,
  context: Context,
): Promise<Uint32Array> {
  const kept = new RowMap();
  for (const rows of listed.filter((rows) => rows !== undefined)) {
    await eachRow(rows.length, context, (place) => records.has(rows.get(place)) && kept.set(rows.get(place)));
  }
  const eachOther = (visit: (row: number) => void): Promise<void> =>
    eachRow(records.size, context, (place) => kept.has(records.rows.get(place)) || visit(records.rows.get(place)));
  // Numbers were most likely written in their own order, not in the LMDB's.
  const byDigits: (Column | undefined)[] = [];
  let words = 0;
  await eachOther((row) => {
    const key = words > 0 ? '' : keys.at(row);
    if (/^\d+$/.test(key)) (byDigits[key.length] ??= new Column()).push(row);
    else words++;
  });
  if (words > 0) await eachOther((row) => kept.set(row));
  for (const rows of byDigits.filter((rows) => rows !== undefined)) {
    await eachRow(rows.length, context, (place) => kept.set(rows.get(place)));
    rows.close();
  }
  return closing(kept, ({ rows }) => rows.toArray());
}

/** Changing the LMDB in place could not be undone after a kill, and would upset a trainer that is reading it. */
async function copyWithKeys(
  source: LmdbReader,
  to: string,
  keysFile: string,
  total: number,
  context: Context,
): Promise<void> {
  const name = Buffer.from(KEYS_ENTRY);
  let [last, keysAscend] = [Buffer.alloc(0) as Buffer, true];
  for (const { key } of source.entries()) {
    [last, keysAscend] = [key, keysAscend && key.compare(last) > 0];
    await checkpoint(context);
  }
  const fill: Parameters<typeof writeLmdb>[1] = async (target) => {
    let [done, isListed] = [0, false];
    for (const entry of source.entries()) {
      const order = entry.key.compare(name);
      if (order >= 0 && !isListed) target.put(name, new Uint8Array(mapFile(keysFile)));
      isListed ||= order >= 0;
      if (order === 0) continue;
      target.put(entry.key, entry.value());
      context.progress({ stage: 'Rewriting', done: ++done, total, unit: 'images' });
      await target.keepUp();
      await checkpoint(context);
    }
    if (!isListed) target.put(name, new Uint8Array(mapFile(keysFile)));
  };
  await writeLmdb(to, fill, keysAscend);
}

function oldFile(path: string): Replacement['old'] {
  return existsSync(path) ? { name: path, bytes: fileAt(path) } : undefined;
}

/** The first that is free, or that already holds these bytes, as after a repair that was killed. */
async function backupName(path: string, bytes: ByteSource, context: Context): Promise<string> {
  for (let number = 1; ; number++) {
    const name = `${path}.bak${number > 1 ? number : ''}`;
    if (!existsSync(name)) return name;
    const other = isFile(name) ? fileAt(name) : undefined;
    if (other?.size !== bytes.size) continue;
    let isSame = true as boolean;
    const compare = (from: number, to: number): unknown =>
      (isSame &&= other.read(from, to - from).equals(bytes.read(from, to - from)));
    await inSteps(bytes.size, context, compare, CHUNK_BYTES);
    if (isSame) return name;
  }
}

/** Nothing is renamed until all is on the disk, and then the backups go first. */
async function replace(replacements: Replacement[], context: Context): Promise<Repair[]> {
  if (replacements.length === 0) return [];
  const repairs: Repair[] = [];
  const kept: { backup: string; bytes: ByteSource }[] = [];
  for (const { path, old } of replacements) {
    const backup = old && (await backupName(old.name, old.bytes, context));
    repairs.push({ path, backup });
    if (old && backup && !existsSync(backup)) kept.push({ backup, bytes: old.bytes });
  }
  const outputs = [
    ...kept.map(({ backup }) => ({ path: backup, force: false })),
    ...replacements.map(({ path }) => ({ path, force: true })),
  ];
  await writeSeparateOutputs(outputs, context, async (staged) => {
    for (const [index, { bytes }] of kept.entries()) {
      await closing(new Appender(staged[index].path), async (file) => {
        await inSteps(bytes.size, context, (from, to) => file.append(bytes.read(from, to - from)), CHUNK_BYTES);
        await file.finish(new Uint8Array());
      });
    }
    for (const [index, replacement] of replacements.entries()) {
      const { path, scratch } = staged[kept.length + index];
      mkdirSync(join(scratch, 'repair'));
      await replacement.write(path, join(scratch, 'repair'));
    }
  });
  return repairs;
}
