// Whether one of UNITER's tasks can train on the DBs that were scanned.
import { basename, join } from 'node:path';
import { RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { imageKey } from '../../data/images/image-names.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { IMAGES_FILE, META_FILE } from '../../data/text/side-files.ts';
import { rootOf } from './check-between.ts';
import type { ImageScan } from './check-images.ts';
import { checkReferringLists } from './check-referring.ts';
import { REFS_FILE, type TextScan } from './check-texts.ts';
import { GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { Scanned } from './problems.ts';
import { FEATURE_WIDTH, LONGEST_TEXT, needsOf, SOFT_LABEL_WIDTH, VOCABULARY_SIZE, type TaskName } from './tasks.ts';
import type { TextRecords } from './text-records.ts';

/** The trainer of referring expressions reads this variant from any path that says `coco_gt`. */
const GROUND_TRUTH_VARIANT = /^feat_numbb100(_compressed)?$/;

export async function checkForTask(
  task: TaskName,
  texts: Scanned<TextScan>[],
  images: Scanned<ImageScan>[],
  context: Context,
): Promise<void> {
  const variants = readableVariants(task, images);
  const needs: RowMap[] = [];
  for (const text of texts) {
    const [{ records }, needed] = [text.scan, new RowMap()];
    await records.each(context, (row) => imagesRead(task, records, row).forEach((image) => needed.set(image)));
    needs.push(needed);
    await checkText(task, text, needed, context);
    checkNames(task, text, texts[0]);
    if (variants.length > 0) await checkPairing(task, text, variants, context);
  }
  const isUsed = (image: number): boolean => texts.length === 0 || needs.some((needed) => needed.has(image));
  for (const variant of variants) await checkVariant(task, variant, isUsed, context);
}

/** `all` is an archive: beside a variant that the loader can open, it is no fault. */
function readableVariants(task: TaskName, images: Scanned<ImageScan>[]): Scanned<ImageScan>[] {
  const whyNot = ({ findings: { path } }: Scanned<ImageScan>): string | undefined => {
    const name = basename(path);
    if (task === 're' && rootOf(path).includes('coco_gt') && !GROUND_TRUTH_VARIANT.test(name)) {
      return 'with coco_gt in the path, the trainer opens feat_numbb100';
    }
    const mode = parseVariantName(name)?.rule.mode;
    return mode === 'threshold' || mode === 'fixed' ? undefined : 'the loader opens only feat_th… and feat_numbb…';
  };
  return [...Map.groupBy(images, ({ findings }) => rootOf(findings.path)).values()].flatMap((variants) => {
    const readable = variants.filter((variant) => !whyNot(variant));
    for (const variant of readable.length > 0 ? [] : variants) {
      variant.findings.add('unusable-variant', 'file', basename(variant.findings.path), whyNot(variant) as string);
    }
    return readable;
  });
}

/** The loader of referring expressions makes the key from the image's number, whatever `img_fname` says. */
function imagesRead(task: TaskName, records: TextRecords, row: number): number[] {
  if (task !== 're') return records.images.listAt(row);
  const referent = records.referentAt(row);
  return referent ? [records.imageKeys.add(imageKey(GROUND_TRUTH_PREFIX, referent.image))] : [];
}

async function checkText(task: TaskName, text: Scanned<TextScan>, needed: RowMap, context: Context): Promise<void> {
  const { findings, scan } = text;
  findings.makeErrors(needsOf(task).stoppedBy ?? []);
  const size = scan.vocabulary?.size ?? 0;
  if (size > VOCABULARY_SIZE) findings.add('large-vocabulary', 'file', META_FILE, `it has ${formatCount(size)} tokens`);
  const report = findings.reporter('text', scan.records.ids);
  let long = 0;
  await scan.lengths?.each(context, (row, length) => {
    if (length <= LONGEST_TEXT) return;
    long++;
    report('long-text', row, () => `it has ${length} tokens`);
  });
  if (task === 're' || long === scan.lengths?.size) findings.makeErrors(['long-text']);
  if (task === 'itm' && needed.size === 1)
    findings.add('one-image', 'image', scan.records.imageKeys.at(needed.rows.get(0)), 'every text has it');
  if (task === 're' && scan.isReferring) await checkReferringLists(text, context);
  else if (task === 're') findings.add('bad-refs', 'file', REFS_FILE, 'no such file');
  else if (scan.isReferring && !isFile(join(findings.path, IMAGES_FILE))) {
    findings.add('wrong-task', 'file', IMAGES_FILE, 'no such file');
  }
}

function checkNames(task: TaskName, { findings, scan }: Scanned<TextScan>, first: Scanned<TextScan>): void {
  const { nameField, comparesNames } = needsOf(task);
  if (!nameField || !scan.vocabulary) return;
  const [own, other] = [scan, first.scan].map(({ vocabulary }) => vocabulary?.names[nameField]);
  if (own === undefined) findings.makeErrors([`${nameField}-missing`, 'tokenizer-unnamed']);
  else if (comparesNames && other !== undefined && own !== other) {
    const detail = `"${nameField}" is ${JSON.stringify(own)}, but ${JSON.stringify(other)} in ${first.findings.path}`;
    findings.add('tokenizer-mismatch', 'file', META_FILE, detail);
  }
}

/** A config gives each text DB one image DB. What the best one lacks is reported. */
async function checkPairing(
  task: TaskName,
  { findings, scan: { records } }: Scanned<TextScan>,
  variants: Scanned<ImageScan>[],
  context: Context,
): Promise<void> {
  const eachNeed = (visit: (row: number, image: number) => void): Promise<void> =>
    records.each(context, (row) => imagesRead(task, records, row).forEach((image) => visit(row, image)));
  const holders = variants.map(({ findings: { path }, scan }) => ({ path, held: scan.records, lacks: 0 }));
  await eachNeed((_, image) => holders.forEach((holder) => holder.held.has(image) || holder.lacks++));
  const [best] = holders.sort((a, b) => a.lacks - b.lacks);
  if (best.lacks === 0) return;
  const report = findings.reporter('text', records.ids);
  await eachNeed((row, image) => {
    if (best.held.has(image)) return;
    const code = holders.some(({ held }) => held.has(image)) ? 'images-in-several-dbs' : 'missing-image';
    report(code, row, () => `${best.path} lacks ${records.imageKeys.at(image)}`);
  });
}

function checkVariant(
  task: TaskName,
  { findings, scan }: Scanned<ImageScan>,
  isUsed: (image: number) => boolean,
  context: Context,
): Promise<void> {
  const report = findings.reporter('image', scan.records.keys);
  return scan.records.eachUsable(context, (image, { dim, labelWidth, dtypes, hasStrayMember }) => {
    if (!isUsed(image)) return;
    if (dim !== FEATURE_WIDTH) report('wrong-feature-width', image, () => `${dim} values a box`);
    if (task !== 'mrc') return;
    if (labelWidth !== SOFT_LABEL_WIDTH)
      report('bad-soft-labels', image, () => (labelWidth ? `they are ${labelWidth} wide` : 'there are none'));
    if (hasStrayMember) report('unreadable-for-mrc', image, 'its npz has a member allow_pickle.npy');
    if (dtypes.includes('float64')) report('unreadable-for-mrc', image, () => `it has ${dtypes}`);
    if (findings.hasRow('fewer-boxes', image)) findings.makeErrors(['fewer-boxes']);
  });
}
