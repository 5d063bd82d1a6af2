import type { Context } from '../base/context.ts';
import { toBoxwoodError, type ErrorCode } from '../base/errors.ts';
import { packageKind } from '../packages/describe.ts';
import { isFolder, requireExisting } from '../storage/files.ts';
import { checkImagesExist, checkSharedImages, type Scanned } from './check-between.ts';
import { checkImages, type ImageScan } from './check-images.ts';
import { checkOther } from './check-others.ts';
import { checkTexts, type TextScan } from './check-texts.ts';
import { databaseKind, databasesUnder } from './database-kind.ts';
import { Findings, type Problem } from './problems.ts';
import { repairImages, repairTexts, type Repair } from './repair.ts';

/** These say nothing about the dataset. */
const NOT_FINDINGS: ErrorCode[] = ['cancelled', 'internal', 'usage', 'setup-failed', 'unavailable'];

export interface CheckOptions {
  paths: string[];
  repair: boolean;
  tokenizer?: string;
  threads?: number;
}

export interface CheckResult {
  /** No errors; there may be warnings. */
  ok: boolean;
  errors: number;
  warnings: number;
  /** After a repair, those that are left. */
  problems: Problem[];
  /** Without `kind` and `count` where it could not be read. */
  checked: { path: string; kind?: string; count?: number }[];
  repaired: Repair[];
}

export async function checkPaths(options: CheckOptions, context: Context): Promise<CheckResult> {
  options.paths.forEach(requireExisting);
  const all: Findings[] = [];
  const checked: CheckResult['checked'] = [];
  const repaired: Repair[] = [];
  const images: Scanned<ImageScan>[] = [];
  const texts: Scanned<TextScan>[] = [];

  const checkDatabase = async <Scan extends ImageScan | TextScan>(
    path: string,
    check: (findings: Findings, options: CheckOptions, context: Context) => Promise<Scan>,
    repair: (scan: Scan, findings: Findings) => Promise<Repair[]>,
    scanned: Scanned<Scan>[],
  ): Promise<[Findings, number | undefined]> => {
    let findings = new Findings(path);
    let scan = await attempt(findings, () => check(findings, options, context));
    // Side files that list nothing would only hide that the records are gone.
    const repairs = options.repair && scan?.records.values().some(Boolean) ? await repair(scan, findings) : [];
    if (repairs.length > 0) {
      repaired.push(...repairs);
      findings = new Findings(path);
      scan = await check(findings, options, context);
    }
    if (scan) scanned.push({ findings, scan });
    return [findings, scan?.records.size];
  };

  let lacksImages = false;
  for (const path of new Set(options.paths.flatMap(datasetsAt))) {
    let findings = new Findings(path);
    let kind: string | undefined = await attempt(findings, () => databaseKind(path));
    let count: number | undefined;
    if (kind === 'image-db') {
      [findings, count] = await checkDatabase(path, checkImages, (...db) => repairImages(...db, context), images);
      lacksImages ||= count === undefined;
    } else if (kind === 'text-db') {
      const repair = (...db: [TextScan, Findings]): Promise<Repair[]> => repairTexts(...db, options.tokenizer, context);
      [findings, count] = await checkDatabase(path, checkTexts, repair, texts);
    } else if (findings.problems().length === 0) {
      ({ kind, count } = (await attempt(findings, () => checkOther(findings, context))) ?? {});
    }
    all.push(findings);
    checked.push({ path, kind, count });
  }
  // An image DB that cannot be read may well hold the images.
  for (const text of lacksImages ? [] : texts) await attempt(text.findings, () => checkImagesExist(text, images));
  checkSharedImages(texts, images);

  const problems = all.flatMap((findings) => findings.problems());
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  return { ok: errors === 0, errors, warnings: problems.length - errors, problems, checked, repaired };
}

async function attempt<T>(findings: Findings, work: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await work();
  } catch (thrown) {
    const error = toBoxwoodError(thrown);
    if (NOT_FINDINGS.includes(error.code)) throw error;
    findings.addFailure(error);
    return undefined;
  }
}

/** A folder stands for the DBs in it, and an image DB for its variants. */
function datasetsAt(path: string): string[] {
  const found = isFolder(path) && !packageKind.matches(path) ? databasesUnder(path) : [];
  return found.length > 0 ? found : [path];
}
