// Writes some rows of some DBs as a new DB. Stored values are copied, not encoded again.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { eachRow } from '../../base/columns.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import { sharedDetector } from '../../data/images/detector-file.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { encodeImageRecord } from '../../data/images/record.ts';
import { SourceNamer } from '../../data/images/source-names.ts';
import { writeVariant } from '../../data/images/write-variant.ts';
import { META_FILE } from '../../data/text/side-files.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import { isZip } from '../../formats/archives/zip.ts';
import { readJsonFile } from '../../formats/json/json-file.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { writeOutput, type OutputChoice } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { resolveProvenance, writeProvenance } from '../../storage/provenance.ts';
import { REFS_FILE } from '../checking/check-texts.ts';
import type { DatabaseKind } from '../inspection/database-kind.ts';
import { keyTableOf, type Database } from './collection.ts';
import { copyTexts, storedValue } from './copy-texts.ts';
import { writeReferringFiles, type ReferringPart } from './referring-files.ts';

/** VQA's labels mean nothing without their table. */
export const ANSWER_FILES = ['ans2label.pkl', 'ans2label.json'];

export interface Part<Db = Database> {
  db: Db;
  rows: Uint32Array | number[];
}

export interface SelectionOutput extends OutputChoice {
  /** Other inputs, which the output must not replace. */
  inputs?: string[];
  /** How the rows were chosen, for boxwood.json. */
  selection: Record<string, unknown>;
}

export interface Written {
  kind: DatabaseKind | 'dataset';
  /** For an image DB, the variant's folder inside `out`. */
  path: string;
  count: number;
  bytes: number;
}

/** All parts are of one kind, and no key is in two. */
export async function writeSelection(parts: Part[], output: SelectionOutput, context: Context): Promise<Written> {
  const count = parts.reduce((sum, { rows }) => sum + rows.length, 0);
  const kind = parts[0].db instanceof ImageDb ? 'image-db' : 'text-db';
  const path =
    kind === 'image-db'
      ? await writeImages(parts as Part<ImageDb>[], count, output, context)
      : await writeTexts(parts as Part<TextDb>[], output, context);
  return { kind, path, count, bytes: sizeOnDisk(path) };
}

async function writeImages(
  parts: Part<ImageDb>[],
  total: number,
  { out, force, inputs = [], selection }: SelectionOutput,
  context: Context,
): Promise<string> {
  const { rule, compressed } = parts[0].db.location.stored;
  const sources = [...parts.map(({ db }) => db.path), ...inputs];
  const options = { photos: sharedValue(parts.map(({ db }) => db.photos)), selection };
  let done = 0;
  const detector = sharedDetector(parts.map(({ db }) => db.path));
  const output = { out, variant: { rule, compressed }, force, sources, options, detector };
  const { path } = await writeVariant(output, context, async (writer) => {
    const namer = new SourceNamer();
    for (const { db, rows } of parts) {
      // Only a threshold variant keeps its counts.
      const hasCounts = rule.mode === 'threshold';
      const listing = await db.readListing(context, hasCounts);
      for (const row of rows) {
        const key = listing.keys.at(row);
        namer.see(db.nameOf(key));
        const nbb = hasCounts ? db.nbbAt(listing, row) : 0;
        const value = storedValue(db, key);
        const fits = isZip(value) === compressed;
        writer.add(key, fits ? value : encodeImageRecord(db.readStored(key), compressed), nbb);
        context.progress({ stage: 'Copying', done: ++done, total, unit: 'images' });
        await writer.keepUp();
        await checkpoint(context);
      }
    }
    for (const { db, rows } of parts) {
      const keys = await keyTableOf(db, context);
      await eachRow(rows.length, context, (place) => {
        const key = keys.at(rows[place]);
        namer.add(key, db.nameOf(key));
      });
    }
    writer.setNames(namer.result);
  });
  return path;
}

async function writeTexts(
  parts: Part<TextDb>[],
  { out, force, inputs = [], selection }: SelectionOutput,
  context: Context,
): Promise<string> {
  const sources = [...parts.map(({ db }) => db.path), ...inputs];
  const [{ db: first }] = parts;
  await writeOutput({ path: out, force, sources, folder: LAYOUTS.textDb }, context, async ({ path: folder }) => {
    await copyTexts(folder, parts, storedMeta(first), context);
    await writeTaskFiles(folder, parts, context);
    const images = sharedValue(parts.map(({ db }) => db.builtWith.images));
    const inherited = { ...first.builtWith, images };
    // The texts were matched against the image DB of that day, whatever has become of it.
    const carried = resolveProvenance(first.path)?.links.carried(inherited);
    writeProvenance(folder, { kind: 'text-db', sources, options: { ...inherited, selection } }, carried);
  });
  return out;
}

function storedMeta({ path }: TextDb): PyDict {
  const meta = readJsonFile(join(path, META_FILE));
  if (meta instanceof Map) return meta;
  throw new BoxwoodError('corrupt', 'this must be a JSON object', { path: join(path, META_FILE) });
}

async function writeTaskFiles(folder: string, parts: Part<TextDb>[], context: Context): Promise<void> {
  for (const name of ANSWER_FILES) {
    const table = parts.map(({ db }) => join(db.path, name)).find(isFile);
    if (table) writeFileSync(join(folder, name), readFileSync(table));
  }
  if (!isFile(join(parts[0].db.path, REFS_FILE))) return;
  const referring: ReferringPart[] = [];
  for (const { db, rows } of parts) {
    const { ids } = await db.readListing(context);
    referring.push({ folder: db.path, sentenceIds: new Set(Array.from(rows, (row) => ids.at(row))) });
  }
  writeReferringFiles(folder, referring);
}

function sharedValue<T>(values: T[]): T | undefined {
  return values.every((value) => value === values[0]) ? values[0] : undefined;
}
