// A text DB: its records, and whether its side files agree with them.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { formatShare } from '../../base/wording.ts';
import type { TextMeta } from '../../data/text/meta.ts';
import { IMAGES_FILE, LENGTHS_FILE, META_FILE, readSideFile, TEXTS_FILE } from '../../data/text/side-files.ts';
import { MAX_TEXT_TOKENS } from '../../data/text/text-db.ts';
import { readJsonFile, readPlainJsonFile } from '../../formats/json/json-file.ts';
import type { JsonMembers } from '../../formats/json/json-members.ts';
import { stringifyPythonJson, type PyValue } from '../../formats/json/python-json.ts';
import { examineTexts, type TextFacts, type Vocabulary } from './examine-text.ts';
import type { Findings } from './problems.ts';
import { readSide } from './read-side.ts';
import { scanRecords, type ScanOptions } from './scan-records.ts';

export const REFS_FILE = 'refs.json';
export const REFERRING_FILES = [REFS_FILE, 'annotations.json', 'categories.json', 'images.json'];
/** Some vocabularies keep their special tokens just past the ordinary ones. */
const SPECIALS_PAST_RANGE = 256;
/** A vocabulary that suits the language leaves almost none. */
const HIGH_UNKNOWN_SHARE = 0.05;

type Records = Map<string, TextFacts | undefined>;

export interface TextScan {
  records: Records;
  /** The ids of id2len.json, then those of txt2img.json, as far as these can be read. */
  listedIds: string[];
  /** Referring expressions have no image maps. */
  isReferring: boolean;
  /** From meta.json and id2len.json, if they can be read. */
  vocabulary?: Vocabulary;
  lengths?: Map<string, number>;
}

export async function checkTexts(findings: Findings, options: ScanOptions, context: Context): Promise<TextScan> {
  const { path } = findings;
  const vocabulary = readSide(join(path, META_FILE), readVocabulary, findings, 'bad-meta');
  const records = await scanRecords(
    examineTexts,
    { path, vocabulary, task: options.for },
    { ...options, unit: 'text', findings },
    context,
  );
  const sample = records.values().find(Boolean);
  const has = (name: string): boolean => isFile(join(path, name));
  const isReferring = has(REFS_FILE) || (Boolean(sample?.isReferring) && !has(IMAGES_FILE));
  const read = <T>(name: string, convert: (members: JsonMembers, index: number) => T): Map<string, T> | undefined =>
    readSide(join(path, name), () => membersToMap(readSideFile(path, name), convert), findings);

  const lengths = read(LENGTHS_FILE, lengthAt);
  if (lengths) compareLengths(lengths, records, findings);
  const images = isReferring && !has(IMAGES_FILE) ? undefined : read(IMAGES_FILE, (file, row) => file.valueAt(row));
  if (images) compareImages(images, lengths ?? records, records, findings);
  if (has(TEXTS_FILE)) {
    const texts = read(TEXTS_FILE, idsAt);
    if (texts) compareTexts(texts, lengths ?? records, records, findings);
  } else if (!isReferring && !Array.isArray(sample?.images)) {
    // UNITER writes none for NLVR2, whose texts have two images.
    findings.add('img2txts-missing', 'file', TEXTS_FILE, 'no such file');
  }
  if (isReferring) checkReferringFiles(records, findings);
  if (vocabulary) reportNames(vocabulary, isReferring, findings);
  reportUnknownTokens(records, findings);
  const listedIds = [...(lengths?.keys() ?? []), ...(images?.keys() ?? [])];
  return { records, listedIds, isReferring, vocabulary, lengths };
}

function reportNames({ names: { bert, toker } }: Vocabulary, isReferring: boolean, findings: Findings): void {
  if (bert === undefined && toker === undefined)
    findings.add('tokenizer-unnamed', 'file', META_FILE, 'both are absent');
  else if (bert === undefined) findings.add('bert-missing', 'file', META_FILE, `"toker" is ${JSON.stringify(toker)}`);
  else if (toker === undefined && isReferring) {
    findings.add('toker-missing', 'file', META_FILE, `"bert" is ${JSON.stringify(bert)}`);
  }
}

function reportUnknownTokens(records: Records, findings: Findings): void {
  const total = (count: 'unknown' | 'length'): number =>
    records.values().reduce((sum, facts) => sum + (facts?.[count] ?? 0), 0);
  const unknown = total('unknown');
  const all = total('length');
  if (unknown <= all * HIGH_UNKNOWN_SHARE) return;
  const overall = `${formatShare(unknown / all)} in the whole DB`;
  for (const [id, facts] of records) {
    if (facts?.unknown) findings.add('unknown-tokens', 'text', id, `${facts.unknown} of ${facts.length}; ${overall}`);
  }
}

export function imageKeysOf(facts: TextFacts | undefined): string[] {
  const images = facts?.images ?? [];
  return typeof images === 'string' ? [images] : images;
}

function membersToMap<T>(members: JsonMembers, convert: (members: JsonMembers, index: number) => T): Map<string, T> {
  const map = new Map<string, T>();
  for (let index = 0; index < members.count; index++) map.set(members.nameAt(index), convert(members, index));
  return map;
}

function lengthAt(members: JsonMembers, index: number): number {
  const length = members.valueAt(index);
  if (typeof length === 'number' && Number.isInteger(length) && length >= 0 && length <= MAX_TEXT_TOKENS) return length;
  throw new BoxwoodError('bad-value', 'this is not a number of tokens', { key: members.nameAt(index) });
}

function idsAt(members: JsonMembers, index: number): string[] {
  const ids = members.valueAt(index);
  // The trainer looks them up as they are, and 7 is not "7".
  if (Array.isArray(ids) && ids.every((id) => typeof id === 'string')) return ids;
  throw new BoxwoodError('bad-value', 'this is not a list of ids in quotes', { key: members.nameAt(index) });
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

function compareLengths(lengths: Map<string, number>, records: Records, findings: Findings): void {
  for (const [id, length] of lengths) {
    const facts = records.get(id);
    if (!facts && !records.has(id)) findings.add('missing-record', 'text', id, 'absent from data.mdb');
    if (facts && facts.length !== length) {
      findings.add('wrong-length', 'text', id, `listed as ${length}, but the record has ${facts.length}`);
    }
  }
  for (const [id, facts] of records)
    if (facts && !lengths.has(id)) findings.add('unlisted-record', 'text', id, 'not listed');
}

/** `listed` holds the texts that the trainer sees; the maps need no others. */
function compareImages(
  images: Map<string, PyValue>,
  listed: Map<string, unknown>,
  records: Records,
  findings: Findings,
): void {
  const report = (id: string, detail: string): void => findings.add('txt2img-mismatch', 'text', id, detail);
  for (const id of images.keys()) if (!records.has(id)) report(id, 'listed, but it has no record');
  for (const [id, facts] of records) {
    const named = images.get(id);
    if (!facts?.images || named === facts.images) continue;
    if (named === undefined) {
      if (listed.has(id)) report(id, 'not listed');
      continue;
    }
    const [inFile, inRecord] = [stringifyPythonJson(named), stringifyPythonJson(facts.images)];
    if (inFile !== inRecord) report(id, `listed with ${inFile}, but the record has ${inRecord}`);
  }
}

function compareTexts(
  texts: Map<string, string[]>,
  listed: Map<string, unknown>,
  records: Records,
  findings: Findings,
): void {
  const report = (id: string, detail: string): void => findings.add('img2txts-mismatch', 'text', id, detail);
  const timesListed = new Map<string, number>();
  for (const [key, ids] of texts) {
    for (const id of ids) {
      const own = imageKeysOf(records.get(id));
      if (own.includes(key)) timesListed.set(id, (timesListed.get(id) ?? 0) + 1);
      else if (own.length > 0) report(id, `listed under ${key}, but the record has ${own.join(' and ')}`);
      else if (!records.has(id)) report(id, `listed under ${key}, but it has no record`);
    }
  }
  for (const [id, facts] of records) {
    const [own, times] = [imageKeysOf(facts), timesListed.get(id) ?? 0];
    if (times > own.length) report(id, 'listed twice');
    else if (times < own.length && listed.has(id)) report(id, `not listed under ${own.join(' and ')}`);
  }
}

function checkReferringFiles(records: Records, findings: Findings): void {
  const readList = (path: string): ({ sent_ids?: unknown } | null)[] => {
    const list = readPlainJsonFile(path);
    if (Array.isArray(list)) return list as { sent_ids?: unknown }[];
    throw new BoxwoodError('corrupt', 'this must be a JSON list');
  };
  const [refs] = REFERRING_FILES.map((name) => readSide(join(findings.path, name), readList, findings, 'bad-refs'));
  const lost = refs?.flatMap((ref) => ref?.sent_ids ?? []).find((id) => !records.has(String(id)));
  if (lost !== undefined) findings.add('bad-refs', 'file', REFS_FILE, `sentence ${JSON.stringify(lost)} has no record`);
}
