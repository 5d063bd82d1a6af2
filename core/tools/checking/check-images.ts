// One variant of an image DB: its records, and whether `__keys__` and the nbb file agree with them.
import { basename, dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { ImageDb } from '../../data/images/image-db.ts';
import { readNbbFile } from '../../data/images/nbb-file.ts';
import { KEYS_ENTRY } from '../../data/images/record.ts';
import { nbbFileName, parseVariantName } from '../../data/images/variants.ts';
import { examineImages, type ImageFacts } from './examine-image.ts';
import { GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { FaultCode, Findings } from './problems.ts';
import { readSide } from './read-side.ts';
import { scanRecords, type ScanOptions } from './scan-records.ts';

export interface ImageScan {
  records: Map<string, ImageFacts | undefined>;
  listedKeys?: string[];
  /** Where a threshold variant's nbb file belongs. */
  nbbPath?: string;
  counts?: Map<string, number>;
}

export async function checkImages(findings: Findings, options: ScanOptions, context: Context): Promise<ImageScan> {
  const { path } = findings;
  const variant = parseVariantName(basename(path));
  const records = await scanRecords(examineImages, { path, variant }, { ...options, unit: 'image', findings }, context);
  reportMinority(records, ({ dim }) => `${dim} values a box`, 'dimension-mismatch', findings);
  reportMinority(records, ({ dtypes }) => dtypes, 'dtype-mismatch', findings);

  const listedKeys = readListedKeys(findings);
  if (listedKeys) compareKeys(listedKeys, records, 'keys-mismatch', findings);
  const rule = variant?.rule;
  if (rule?.mode === 'fixed') {
    // Ground-truth records hold one box for each object, and their loader counts them.
    const isExempt = (key: string): boolean => options.for !== 'mrc' && key.startsWith(GROUND_TRUTH_PREFIX);
    reportFewerBoxes(records, (key) => (isExempt(key) ? 0 : rule.numBb), findings);
  }
  if (variant?.rule.mode !== 'threshold') return { records, listedKeys };

  const nbbPath = join(dirname(path), nbbFileName(variant.rule));
  const counts = readSide(nbbPath, readNbbFile, findings);
  if (counts) compareKeys(counts.keys(), records, 'nbb-mismatch', findings);
  for (const [key, count] of counts ?? []) {
    const nbb = records.get(key)?.nbb;
    if (nbb && (count < nbb.least || count > nbb.most)) {
      findings.add('nbb-mismatch', 'image', key, `the file says ${count}, and the record gives ${nbb.likeliest}`);
    }
  }
  // A count that breaks the rule is reported as that.
  const claimed = (key: string): number => (findings.hasKey('nbb-mismatch', key) ? 0 : (counts?.get(key) ?? 0));
  reportFewerBoxes(records, claimed, findings);
  return { records, listedKeys, nbbPath, counts };
}

function reportFewerBoxes(records: ImageScan['records'], claimed: (key: string) => number, findings: Findings): void {
  for (const [key, facts] of records) {
    if (facts && facts.rows < claimed(key)) {
      findings.add('fewer-boxes', 'image', key, `it has ${facts.rows}, and the loader assumes ${claimed(key)}`);
    }
  }
}

function reportMinority(
  records: ImageScan['records'],
  traitOf: (facts: ImageFacts) => string,
  code: FaultCode,
  findings: Findings,
): void {
  const tally = new Map<string, number>();
  for (const facts of records.values()) if (facts) tally.set(traitOf(facts), (tally.get(traitOf(facts)) ?? 0) + 1);
  if (tally.size < 2) return;
  const [[usual]] = [...tally].sort((a, b) => b[1] - a[1]);
  for (const [key, facts] of records) {
    if (facts && traitOf(facts) !== usual) findings.add(code, 'image', key, `${traitOf(facts)}; most have ${usual}`);
  }
}

function readListedKeys(findings: Findings): string[] | undefined {
  const db = new ImageDb(findings.path);
  try {
    const keys = db.listedKeys();
    if (!keys) findings.add('keys-missing', 'file', KEYS_ENTRY, 'absent from data.mdb');
    return keys;
  } catch (error) {
    findings.add('broken-file', 'file', KEYS_ENTRY, toBoxwoodError(error).reason);
    return undefined;
  } finally {
    db.close();
  }
}

function compareKeys(keys: Iterable<string>, records: ImageScan['records'], code: FaultCode, findings: Findings): void {
  const listed = new Set<string>();
  for (const key of keys) {
    if (listed.has(key)) findings.add(code, 'image', key, 'listed twice');
    if (!records.has(key)) findings.add(code, 'image', key, 'listed, but it has no record');
    listed.add(key);
  }
  for (const key of records.keys()) if (!listed.has(key)) findings.add(code, 'image', key, 'not listed');
}
