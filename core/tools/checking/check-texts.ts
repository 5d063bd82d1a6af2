// A text DB: its records, and whether its side files agree with them.
import { join } from 'node:path';
import type { Column, RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { formatShare } from '../../base/wording.ts';
import type { TextMeta } from '../../data/text/meta.ts';
import { IMAGES_FILE, META_FILE, TEXTS_FILE } from '../../data/text/side-files.ts';
import { readJsonFile, readPlainJsonFile } from '../../formats/json/json-file.ts';
import { checkImageMap, checkLengths, checkTextMap, type TextCheck } from './check-side-files.ts';
import { examineTexts, type Vocabulary } from './examine-text.ts';
import type { Findings } from './problems.ts';
import { readSide } from './read-side.ts';
import { scanRecords, type ScanOptions } from './scan-records.ts';
import { TextRecords } from './text-records.ts';

export const REFS_FILE = 'refs.json';
export const REFERRING_FILES = [REFS_FILE, 'annotations.json', 'categories.json', 'images.json'];
/** Some vocabularies keep their special tokens just past the ordinary ones. */
const SPECIALS_PAST_RANGE = 256;
/** A vocabulary that suits the language leaves almost none. */
const HIGH_UNKNOWN_SHARE = 0.05;

export interface TextScan {
  records: TextRecords;
  /** The rows of id2len.json, then the further ones of txt2img.json, as far as these can be read. */
  listed: (Column | undefined)[];
  /** Referring expressions have no image maps. */
  isReferring: boolean;
  /** From meta.json and id2len.json, if they can be read. */
  vocabulary?: Vocabulary;
  lengths?: RowMap;
}

export async function checkTexts(findings: Findings, options: ScanOptions, context: Context): Promise<TextScan> {
  const { path } = findings;
  const vocabulary = await readSide(join(path, META_FILE), readVocabulary, findings, 'bad-meta');
  const records = options.own(new TextRecords(options.imageKeys));
  await scanRecords(
    examineTexts,
    { path, vocabulary, task: options.for },
    { ...options, unit: 'text', findings, keys: records.ids, records },
    context,
  );
  const check = { findings, records, context };
  const has = (name: string): boolean => isFile(join(path, name));
  const isReferring = has(REFS_FILE) || (Boolean(records.first?.isReferring) && !has(IMAGES_FILE));

  const lengths = await checkLengths(check);
  const further = isReferring && !has(IMAGES_FILE) ? undefined : await checkImageMap(check, lengths);
  if (has(TEXTS_FILE)) await checkTextMap(check, lengths ?? records);
  else if (!isReferring && !Array.isArray(records.first?.images)) {
    // UNITER writes none for NLVR2, whose texts have two images.
    findings.add('img2txts-missing', 'file', TEXTS_FILE, 'no such file');
  }
  if (isReferring) await checkReferringFiles(check);
  if (vocabulary) reportNames(vocabulary, isReferring, findings);
  await reportUnknownTokens(check);
  return { records, listed: [lengths?.rows, further], isReferring, vocabulary, lengths };
}

function reportNames({ names: { bert, toker } }: Vocabulary, isReferring: boolean, findings: Findings): void {
  if (bert === undefined && toker === undefined)
    findings.add('tokenizer-unnamed', 'file', META_FILE, 'both are absent');
  else if (bert === undefined) findings.add('bert-missing', 'file', META_FILE, `"toker" is ${JSON.stringify(toker)}`);
  else if (toker === undefined && isReferring) {
    findings.add('toker-missing', 'file', META_FILE, `"bert" is ${JSON.stringify(bert)}`);
  }
}

async function reportUnknownTokens({ findings, records, context }: TextCheck): Promise<void> {
  let [unknown, all] = [0, 0];
  await records.each(context, (row) => {
    unknown += records.unknown.get(row);
    all += records.lengthAt(row) ?? 0;
  });
  if (unknown <= all * HIGH_UNKNOWN_SHARE) return;
  const overall = `${formatShare(unknown / all)} in the whole DB`;
  const report = findings.reporter('text', records.ids);
  await records.each(context, (row) => {
    const own = records.unknown.get(row);
    if (own > 0) report('unknown-tokens', row, () => `${own} of ${records.lengthAt(row)}; ${overall}`);
  });
}

function readVocabulary(path: string): Vocabulary {
  const stored = readJsonFile(path);
  const meta: TextMeta = stored instanceof Map ? Object.fromEntries(stored) : {};
  const isId = (value: unknown): value is number => Number.isInteger(value) && (value as number) >= 0;
  const [start, end] = Array.isArray(meta.v_range) ? meta.v_range : [];
  if (!isId(start) || !isId(end) || start >= end) {
    throw new BoxwoodError('bad-value', '"v_range" must be two rising token ids');
  }
  const [cls, sep, mask] = ['CLS', 'SEP', 'MASK'].map((name) => {
    const id = meta[name];
    if (isId(id) && id < end + SPECIALS_PAST_RANGE) return id;
    throw new BoxwoodError('bad-value', `"${name}" is ${id === undefined ? 'missing' : 'not in the vocabulary'}`);
  });
  const unk = isId(meta.UNK) ? meta.UNK : undefined;
  const [bert, toker] = [meta.bert, meta.toker].map((name) => (typeof name === 'string' ? name : undefined));
  return { size: Math.max(end, cls + 1, sep + 1, mask + 1, (unk ?? 0) + 1), cls, sep, unk, names: { bert, toker } };
}

async function checkReferringFiles({ findings, records }: TextCheck): Promise<void> {
  const readList = (path: string): ({ sent_ids?: unknown } | null)[] => {
    const list = readPlainJsonFile(path);
    if (Array.isArray(list)) return list as { sent_ids?: unknown }[];
    throw new BoxwoodError('corrupt', 'this must be a JSON list');
  };
  const lists = [];
  for (const name of REFERRING_FILES)
    lists.push(await readSide(join(findings.path, name), readList, findings, 'bad-refs'));
  const lost = lists[0]
    ?.flatMap((ref) => ref?.sent_ids ?? [])
    .find((id) => !records.has(records.ids.indexOf(String(id))));
  if (lost !== undefined) findings.add('bad-refs', 'file', REFS_FILE, `sentence ${JSON.stringify(lost)} has no record`);
}
