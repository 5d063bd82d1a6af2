import { join } from 'node:path';
import { closingAll } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError, type ErrorCode } from '../../base/errors.ts';
import { isFolder, realPath, requireExisting, visibleEntries } from '../../base/files.ts';
import { hasFilter } from '../../data/datasets/attachments.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { linkedImages } from '../../data/plans/datasets.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { databaseKind, databasesUnder, type DatabaseKind } from '../inspection/database-kind.ts';
import type { Kind } from '../inspection/kinds.ts';
import { packageKind } from '../manifests/describe.ts';
import { checkAgainstImages, checkSharedImages } from './check-between.ts';
import { checkDataset } from './check-dataset.ts';
import { checkImages, type ImageScan } from './check-images.ts';
import { checkOther, packageAround, packageContents, type Target } from './check-others.ts';
import { checkTexts, type TextScan } from './check-texts.ts';
import { checkForTask } from './check-training.ts';
import { Findings, type Problem, type Scanned } from './problems.ts';
import { repairImages, repairTexts, type Repair } from './repair.ts';
import type { ScanOptions } from './scan-records.ts';
import type { TaskName } from './tasks.ts';

/** These say nothing about the data. */
const NOT_FINDINGS: ErrorCode[] = ['cancelled', 'internal', 'usage', 'setup-failed', 'unavailable', 'out-of-memory'];

export interface CheckOptions extends SampleChoice {
  paths: string[];
  repair: boolean;
  tokenizer?: string;
  for?: TaskName;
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
  /** With `for`. */
  training?: Training;
}

export interface Training {
  task: TaskName;
  /** Whether the DBs are free of errors, those of the task included. */
  ready: boolean;
  /** The kind of DB of which there was none to check. */
  unchecked?: DatabaseKind;
}

export function checkPaths(options: CheckOptions, context: Context): Promise<CheckResult> {
  return closingAll((own) => checkAll({ ...options, imageKeys: own(new KeyTable()), own }, context));
}

async function checkAll(options: CheckOptions & ScanOptions, context: Context): Promise<CheckResult> {
  options.paths.forEach(requireExisting);
  if (options.tokenizer && !options.repair) context.warn('--tokenizer is used only with --repair');
  const all: Findings[] = [];
  const checked: CheckResult['checked'] = [];
  const repaired: Repair[] = [];
  const images: Scanned<ImageScan>[] = [];
  const texts: Scanned<TextScan>[] = [];

  let lacksImages = false;
  const attached: Target[] = [];
  const checkTarget = async ({ path, within }: Target, mayRepair: boolean): Promise<void> => {
    let findings = new Findings(path);
    const checkDatabase = async <Scan extends ImageScan | TextScan>(
      check: (findings: Findings, options: ScanOptions, context: Context) => Promise<Scan>,
      repair: (db: Scanned<Scan>, context: Context, tokenizer?: string) => Promise<Repair[]>,
      scanned: Scanned<Scan>[],
    ): Promise<number | undefined> => {
      let scan = await attempt(findings, () => check(findings, options, context));
      if (!scan) return undefined;
      // Side files that list nothing would only hide that the records are gone.
      const isRepairable = mayRepair && scan.records.first !== undefined;
      const repairs = isRepairable ? await repair({ findings, scan }, context, options.tokenizer) : [];
      if (repairs.length > 0) {
        repaired.push(...repairs);
        findings = new Findings(path);
        scan.records.close();
        scan = await check(findings, options, context);
      }
      scanned.push({ findings, scan });
      return scan.records.size;
    };
    let kind: Kind | undefined = await attempt(findings, () => databaseKind(path));
    let count: number | undefined;
    if (isDataset(path)) {
      const found = await attempt(findings, () => checkDataset(findings, options, context));
      [kind, count] = ['dataset', found?.count];
      attached.push(...(found?.attached ?? []).map((own) => ({ path: own, within })));
    } else if (kind === 'image-db') count = await checkDatabase(checkImages, repairImages, images);
    else if (kind === 'text-db') count = await checkDatabase(checkTexts, repairTexts, texts);
    else if (findings.problems().length === 0) {
      ({ kind, count } = (await attempt(findings, () => checkOther(findings, within, context))) ?? {});
    }
    lacksImages ||= kind === 'image-db' && count === undefined;
    all.push(findings);
    checked.push({ path, kind, count });
  };

  const targets = await targetsOf(options.paths);
  if (hasFilter(options) && !targets.some(({ path }) => isDataset(path))) {
    throw new BoxwoodError('usage', '--where and --top apply only to a dataset');
  }
  if (options.repair && targets.some(({ path }) => isDataset(path))) {
    context.warn('--repair changes neither a dataset nor what is attached to it. Name the DB itself');
  }
  if (options.repair && targets.some(({ within }) => within)) {
    context.warn("A package's DBs are not repaired, since its checksums would then fail. Name the DB itself");
  }
  for (const target of targets) await checkTarget(target, options.repair && !target.within);
  for (const target of attached) {
    if (!checked.some(({ path }) => realPath(path) === realPath(target.path))) await checkTarget(target, false);
  }
  // A task reads the images too, so those that the texts were built with stand in. They were not named for a repair.
  for (const path of options.for && images.length === 0 && !lacksImages ? await linkedVariants(texts) : []) {
    await checkTarget({ path }, false);
  }
  // An image DB that cannot be read may well hold the images.
  for (const text of lacksImages ? [] : texts)
    await attempt(text.findings, () => checkAgainstImages(text, images, context));
  await checkSharedImages(texts, images, options.imageKeys, context);
  if (options.for) await checkForTask(options.for, texts, images, context);

  const problems = all.flatMap((findings) => findings.problems());
  const errors = problems.filter(({ severity }) => severity === 'error').length;
  const result = { ok: errors === 0, errors, warnings: problems.length - errors, problems, checked, repaired };
  return options.for ? { ...result, training: verdict(options.for, result) } : result;
}

function verdict(task: TaskName, { checked, problems }: CheckResult): Training {
  const kinds = ['image-db', 'text-db'] as const;
  // What could not be told apart may be a DB.
  const databases = checked.filter(({ kind }) => kind === undefined || kinds.some((own) => own === kind));
  if (databases.length === 0) throw new BoxwoodError('usage', '--for needs a text DB or an image DB to check');
  const paths = new Set(databases.map(({ path }) => path));
  const ready = !problems.some(({ severity, path }) => severity === 'error' && paths.has(path));
  return { task, ready, unchecked: kinds.find((own) => !checked.some(({ kind }) => kind === own)) };
}

async function linkedVariants(texts: Scanned<TextScan>[]): Promise<Set<string>> {
  const paths = new Set<string>();
  for (const { findings } of texts) {
    // A boxwood.json that cannot be read is reported when the text DB is held against its images.
    const linked = await attempt(new Findings(findings.path), () => linkedImages(findings.path));
    if (linked && linked.state !== 'missing') paths.add(linked.path);
  }
  return paths;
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

/** A folder stands for the datasets and DBs in it, an image DB for its variants, and an unpacked package for itself and its parts. */
async function targetsOf(paths: string[]): Promise<Target[]> {
  const targets = new Map<string, Target>();
  for (const path of paths) {
    const isPackage = isFolder(path) && packageKind.matches(path);
    const databases = isFolder(path) && !isPackage ? [...datasetsAt(path), ...databasesUnder(path)] : [];
    for (const own of databases.length > 0 ? databases : [path]) {
      targets.set(own, { path: own, within: packageAround(own, path) });
    }
    for (const part of isPackage ? await packageContents(path) : []) {
      if (!targets.has(part.path)) targets.set(part.path, part);
    }
  }
  return [...targets.values()];
}

/** The folder itself, or those directly in it, such as the parts of a split. */
function datasetsAt(folder: string): string[] {
  return isDataset(folder)
    ? [folder]
    : visibleEntries(folder)
        .map((name) => join(folder, name))
        .filter((path) => isFolder(path) && isDataset(path));
}
