// What `inspect` says about text DBs.
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import { formatRange, histogramOf, type Histogram } from '../../base/histogram.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import type { TextMeta } from './meta.ts';
import { readSidePieces, TEXTS_FILE } from './side-files.ts';
import { isTextDb, TextDb, withTextDb, type TextRecord } from './text-db.ts';

export interface TextDbDescription extends Description {
  kind: 'text-db';
  /** Lengths without CLS and SEP. */
  tokens: Histogram;
  imageCount?: number;
  /** The image DB against which it was built. */
  images?: string;
  meta: TextMeta;
  bytes: number;
}

export const textDbKind: KindReader = {
  matches: isTextDb,
  describe: (path: string, _: unknown, context: Context): Promise<TextDbDescription> =>
    closing(new TextDb(path), (db) => describeTextDb(db, context)),
  record: (path: string, key: string): TextRecord => withTextDb(path, (db) => db.read(key)),
};

/** With `part`, as a copy of only its rows would be described, but for its size. */
export async function describeTextDb(
  db: TextDb,
  context: Context,
  part?: { rows: Uint32Array; imageCount: number },
): Promise<TextDbDescription> {
  const rows = part?.rows;
  const { path, meta } = db;
  const { ids, lengths } = await db.readListing(context);
  const count = rows?.length ?? ids.count;
  const { images } = db.builtWith;
  const tokens = histogramOf(rows?.map((row) => lengths[row]) ?? lengths);
  const imageCount = part?.imageCount ?? (await countImages(db, context));
  const bytes = sizeOnDisk(path);
  const facts: [string, string][] = [
    ['Texts', formatCount(count)],
    ['Images', imageCount === undefined ? '–' : formatCount(imageCount)],
    ['Tokens', formatRange(tokens)],
    ['Tokenizer', String(meta.toker ?? meta.bert ?? '–')],
    [FACT.size, formatBytes(bytes)],
  ];
  if (images) facts.push(['Image DB', images]);
  if (count > 0) {
    const id = ids.at(rows?.[0] ?? 0);
    const record = db.read(id);
    facts.push(
      ['First text', `${id}: ${JSON.stringify(db.textOf(record) ?? record.input_ids)}`],
      ['Fields', Object.keys(record).join(', ')],
    );
  }
  return { kind: 'text-db', title: 'Text DB', count, tokens, imageCount, images, meta, bytes, facts };
}

async function countImages(db: TextDb, context: Context): Promise<number | undefined> {
  if (!isFile(join(db.path, TEXTS_FILE))) return undefined;
  let count = 0;
  for await (const piece of readSidePieces(db.path, TEXTS_FILE, context)) count += piece.count;
  return count;
}
