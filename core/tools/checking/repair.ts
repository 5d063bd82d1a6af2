// Rebuilds side files from the records. Each old one is kept beside the new, and no record changes.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { writeNbbFile } from '../../data/images/nbb-file.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { IMAGES_FILE, LENGTHS_FILE, META_FILE, SideFileWriter, TEXTS_FILE } from '../../data/text/side-files.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { writeSeparateOutputs } from '../../storage/atomic-output.ts';
import { isLmdbFolder, LMDB_DATA_FILE, LmdbReader, withLmdb } from '../../storage/lmdb/lmdb-reader.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { clearLeftoversIn } from '../../storage/staging.ts';
import type { ImageScan } from './check-images.ts';
import type { TextScan } from './check-texts.ts';
import type { Scanned } from './problems.ts';
import { mendedMeta } from './repair-meta.ts';

export interface Repair {
  /** The file that was written. */
  path: string;
  /** Where the old one is kept, if there was one. */
  backup?: string;
}

interface Replacement extends Repair {
  write(staged: string, scratch: string): void | Promise<void>;
  /** What the backup holds, where that is not the whole file. */
  oldBytes?: Buffer;
}

export async function repairImages({ findings, scan }: Scanned<ImageScan>, context: Context): Promise<Repair[]> {
  const { records, listedKeys, nbbPath, counts } = scan;
  const keys = keepingOrder([...(listedKeys ?? []), ...(counts?.keys() ?? [])], records);
  for (const folder of nbbPath ? [findings.path, dirname(nbbPath)] : [findings.path]) clearLeftoversIn(folder);
  const replacements: Replacement[] = [];
  if (nbbPath && (!counts || findings.has('nbb-mismatch'))) {
    const mended = new Map<string, number>();
    for (const key of keys) {
      const [old, nbb] = [counts?.get(key), records.get(key)?.nbb];
      const isRight = old !== undefined && (!nbb || (old >= nbb.least && old <= nbb.most));
      const count = isRight ? old : nbb?.likeliest;
      if (count !== undefined) mended.set(key, count);
    }
    // The twin variant shares the file, and may hold images that this one has lost.
    const twin = findings.path.endsWith('_compressed')
      ? findings.path.replace(/_compressed$/, '')
      : `${findings.path}_compressed`;
    const lost = [...(counts ?? [])].filter(([key]) => !records.has(key));
    const twinNeedsIt =
      lost.length > 0 && isLmdbFolder(twin) && withLmdb(twin, (lmdb) => lost.some(([key]) => lmdb.find(key)));
    if (twinNeedsIt) context.warn(`${nbbPath} was left alone: it is right for ${twin}, which holds more images`);
    else
      replacements.push({ path: nbbPath, backup: backupOf(nbbPath), write: (staged) => writeNbbFile(staged, mended) });
  }
  if (!listedKeys || findings.has('keys-mismatch')) {
    context.warn(`Mending ${KEYS_ENTRY} rewrites ${findings.path}, so what was made from it may call it changed`);
    const oldBytes = withLmdb(findings.path, (lmdb) => lmdb.get(KEYS_ENTRY));
    replacements.push({
      path: join(findings.path, LMDB_DATA_FILE),
      backup: oldBytes && backupName(join(findings.path, `${KEYS_ENTRY}.json`), oldBytes),
      oldBytes,
      async write(staged, scratch) {
        await copyWithKeys(findings.path, scratch, keys, context);
        renameSync(join(scratch, LMDB_DATA_FILE), staged);
      },
    });
  }
  return replace(replacements, context);
}

export async function repairTexts(
  { findings, scan }: Scanned<TextScan>,
  context: Context,
  tokenizer?: string,
): Promise<Repair[]> {
  const { records, listedIds, isReferring } = scan;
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
  const rebuild = (scratch: string): string => {
    const writer = new SideFileWriter(scratch);
    for (const id of keepingOrder(listedIds, records)) {
      const facts = records.get(id);
      if (facts) writer.add(id, facts.length, facts.images ?? []);
    }
    writer.finish(meta ?? new Map());
    return scratch;
  };
  const replacements = Array.from(named, (name): Replacement => {
    const path = join(folder, name);
    const write = (staged: string, scratch: string): void =>
      renameSync(join((rebuilt ??= rebuild(scratch)), name), staged);
    return { path, backup: backupOf(path), write };
  });
  return replace(replacements, context);
}

/** The listed keys that have a record, in their order, and then the other records. */
function keepingOrder(listed: string[], records: Map<string, unknown>): string[] {
  const kept = new Set(listed.filter((key) => records.has(key)));
  const others = [...records.keys().filter((key) => !kept.has(key))];
  // Numbers were most likely written in their own order, not in the LMDB's.
  if (others.every((key) => /^\d+$/.test(key))) others.sort((a, b) => a.length - b.length);
  return [...kept, ...others];
}

/** Changing the LMDB in place could not be undone after a kill, and would upset a trainer that is reading it. */
async function copyWithKeys(from: string, to: string, keys: string[], context: Context): Promise<void> {
  await closing(new LmdbReader(from), (source) =>
    writeLmdb(to, async (target) => {
      let done = 0;
      for (const entry of source.entries()) {
        if (entry.key.toString() === KEYS_ENTRY) continue;
        target.put(entry.key, entry.value());
        context.progress({ stage: 'Rewriting', done: ++done, total: keys.length, unit: 'images' });
        await checkpoint(context);
      }
      target.put(KEYS_ENTRY, Buffer.from(stringifyPythonJson(keys)));
    }),
  );
}

function backupOf(path: string): string | undefined {
  return existsSync(path) ? backupName(path, readFileSync(path)) : undefined;
}

/** The first that is free, or that already holds these bytes, as after a repair that was killed. */
function backupName(path: string, bytes: Buffer): string {
  const isTaken = (name: string): boolean => existsSync(name) && !(isFile(name) && readFileSync(name).equals(bytes));
  let name = `${path}.bak`;
  for (let number = 2; isTaken(name); number++) name = `${path}.bak${number}`;
  return name;
}

/** Nothing is renamed until all is on the disk, and then the backups go first. */
async function replace(replacements: Replacement[], context: Context): Promise<Repair[]> {
  if (replacements.length === 0) return [];
  const kept = replacements.filter(({ backup }) => backup && !existsSync(backup));
  const outputs = [
    ...kept.map(({ backup }) => ({ path: backup as string, force: false })),
    ...replacements.map(({ path }) => ({ path, force: true })),
  ];
  await writeSeparateOutputs(outputs, context, async (staged) => {
    kept.forEach(({ path, oldBytes }, index) => writeFileSync(staged[index].path, oldBytes ?? readFileSync(path)));
    for (const [index, replacement] of replacements.entries()) {
      const { path, scratch } = staged[kept.length + index];
      mkdirSync(join(scratch, 'repair'));
      await replacement.write(path, join(scratch, 'repair'));
    }
  });
  return replacements.map(({ path, backup }) => ({ path, backup }));
}
