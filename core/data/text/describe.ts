// What `inspect` says about text DBs.
import { join } from 'node:path';
import { isFile, sizeOnDisk } from '../../base/files.ts';
import { formatRange, histogramOf, type Histogram } from '../../base/histogram.ts';
import { formatBytes, formatCount } from '../../base/wording.ts';
import { FACT, type Description, type KindReader } from '../kind.ts';
import type { TextMeta } from './meta.ts';
import { readSideFile, TEXTS_FILE } from './side-files.ts';
import { isTextDb, withTextDb, type TextDb, type TextRecord } from './text-db.ts';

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
  describe: (path: string): TextDbDescription => withTextDb(path, (db) => describeTextDb(db)),
  record: (path: string, key: string): TextRecord => withTextDb(path, (db) => db.read(key)),
};

/** With `rows`, as a copy of only those would be described, but for its size. */
export function describeTextDb(db: TextDb, rows?: number[]): TextDbDescription {
  const { path, meta } = db;
  const count = rows?.length ?? db.count;
  const { images } = db.builtWith;
  const tokens = histogramOf(rows?.map((row) => db.lengths[row]) ?? db.lengths);
  const imageCount = rows
    ? new Set(rows.flatMap((row) => db.imagesAt(row))).size
    : isFile(join(path, TEXTS_FILE))
      ? readSideFile(path, TEXTS_FILE).count
      : undefined;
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
    const id = db.listing.nameAt(rows?.[0] ?? 0);
    const record = db.read(id);
    facts.push(
      ['First text', `${id}: ${JSON.stringify(db.textOf(record) ?? record.input_ids)}`],
      ['Fields', Object.keys(record).join(', ')],
    );
  }
  return { kind: 'text-db', title: 'Text DB', count, tokens, imageCount, images, meta, bytes, facts };
}
