// Whether one of UNITER's tasks can train on the DBs that were scanned.
import { basename, join } from 'node:path';
import { isFile } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { imageKey } from '../../data/images/image-names.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { IMAGES_FILE, META_FILE } from '../../data/text/side-files.ts';
import { rootOf } from './check-between.ts';
import type { ImageScan } from './check-images.ts';
import { checkReferringLists } from './check-referring.ts';
import { imageKeysOf, REFS_FILE, type TextScan } from './check-texts.ts';
import { GROUND_TRUTH_PREFIX, type TextFacts } from './examine-text.ts';
import type { Scanned } from './problems.ts';
import { FEATURE_WIDTH, LONGEST_TEXT, needsOf, SOFT_LABEL_WIDTH, VOCABULARY_SIZE, type TaskName } from './tasks.ts';

/** The trainer of referring expressions reads this variant from any path that says `coco_gt`. */
const GROUND_TRUTH_VARIANT = /^feat_numbb100(_compressed)?$/;

export function checkForTask(task: TaskName, texts: Scanned<TextScan>[], images: Scanned<ImageScan>[]): void {
  const variants = readableVariants(task, images);
  const needs = texts.map(({ scan }) => new Set(scan.records.values().flatMap((facts) => keysRead(task, facts))));
  texts.forEach((text, position) => {
    checkText(task, text, needs[position]);
    checkNames(task, text, texts[0]);
    if (variants.length > 0) checkPairing(task, text, variants);
  });
  const isUsed = (key: string): boolean => texts.length === 0 || needs.some((keys) => keys.has(key));
  for (const variant of variants) checkVariant(task, variant, isUsed);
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
function keysRead(task: TaskName, facts: TextFacts | undefined): string[] {
  if (task !== 're') return imageKeysOf(facts);
  return facts?.referent ? [imageKey(GROUND_TRUTH_PREFIX, facts.referent.image)] : [];
}

function checkText(task: TaskName, text: Scanned<TextScan>, imageKeys: Set<string>): void {
  const { findings, scan } = text;
  findings.makeErrors(needsOf(task).stoppedBy ?? []);
  const size = scan.vocabulary?.size ?? 0;
  if (size > VOCABULARY_SIZE) findings.add('large-vocabulary', 'file', META_FILE, `it has ${formatCount(size)} tokens`);
  for (const [id, length] of scan.lengths ?? []) {
    if (length > LONGEST_TEXT) findings.add('long-text', 'text', id, `it has ${length} tokens`);
  }
  if (task === 're' || scan.lengths?.values().every((length) => length > LONGEST_TEXT))
    findings.makeErrors(['long-text']);
  if (task === 'itm' && imageKeys.size === 1)
    findings.add('one-image', 'image', [...imageKeys][0], 'every text has it');
  if (task === 're' && scan.isReferring) checkReferringLists(text);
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
function checkPairing(task: TaskName, { findings, scan }: Scanned<TextScan>, variants: Scanned<ImageScan>[]): void {
  const needed = [...scan.records].flatMap(([id, facts]) => keysRead(task, facts).map((key) => ({ id, key })));
  const lacking = variants.map((variant) => ({
    path: variant.findings.path,
    texts: needed.filter(({ key }) => !variant.scan.records.has(key)),
  }));
  const [best] = lacking.sort((a, b) => a.texts.length - b.texts.length);
  for (const { id, key } of best.texts) {
    const isElsewhere = variants.some((variant) => variant.scan.records.has(key));
    findings.add(isElsewhere ? 'images-in-several-dbs' : 'missing-image', 'text', id, `${best.path} lacks ${key}`);
  }
}

function checkVariant(task: TaskName, { findings, scan }: Scanned<ImageScan>, isUsed: (key: string) => boolean): void {
  for (const [key, facts] of scan.records) {
    if (!facts || !isUsed(key)) continue;
    const { dim, labelWidth, dtypes, hasStrayMember } = facts;
    if (dim !== FEATURE_WIDTH) findings.add('wrong-feature-width', 'image', key, `${dim} values a box`);
    if (task !== 'mrc') continue;
    if (labelWidth !== SOFT_LABEL_WIDTH) {
      findings.add('bad-soft-labels', 'image', key, labelWidth ? `they are ${labelWidth} wide` : 'there are none');
    }
    if (hasStrayMember) findings.add('unreadable-for-mrc', 'image', key, 'its npz has a member allow_pickle.npy');
    if (dtypes.includes('float64')) findings.add('unreadable-for-mrc', 'image', key, `it has ${dtypes}`);
    if (findings.hasKey('fewer-boxes', key)) findings.makeErrors(['fewer-boxes']);
  }
}
