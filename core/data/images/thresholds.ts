// The threshold explorer: one pass over a source, and then any rule is answered from memory or from the cache.
import { dirname } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { silentContext, type Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import { loadPass, savePass, stampOf, type CachedPass } from './confidence-cache.ts';
import { NO_CONFIDENCES, summarize, type ThresholdSummary } from './confidence-table.ts';
import { readConfidences } from './read-confidences.ts';
import { readNaming } from './sources/naming.ts';
import { noConfidences } from './record.ts';
import { filesRead } from './sources/formats.ts';
import { cutNotice, resolveSources, type ResolvedSources } from './sources/resolve.ts';
import { sameRule, variantName, type Variant } from './variants.ts';

const PASSES_IN_MEMORY = 4;
/** Looking at 120,000 files takes ten times as long as an answer may. The rest are looked at in the background. */
const FILES_CHECKED_AT_ONCE = 200;
const FULL_CHECK_EVERY_MS = 30_000;

export interface ThresholdOptions {
  source: string;
  variant: Variant;
  prefix?: string;
  annotations?: string[];
  skipBad: boolean;
  threads?: number;
}

export interface ThresholdResult extends ThresholdSummary {
  variant: string;
  /** Of the plain or the compressed variant, whichever was asked for. */
  bytes: number;
  /** Says so where the source is a variant that has lost boxes which this rule would keep. */
  limitedBy?: string;
  /** False if this call read the features. */
  cached: boolean;
  skipped: SkippedItem[];
}

interface HeldPass extends CachedPass {
  sources: ResolvedSources;
  all: { paths: string[]; stamp: string; checked: number };
  some: { paths: string[]; stamp: string };
}

const held = new Map<string, HeldPass>();

export async function exploreThresholds(options: ThresholdOptions, context: Context): Promise<ThresholdResult> {
  const { rule, compressed } = options.variant;
  const { pass, cached } = await passOver(options, context);
  const { table, skipped, sources } = pass;
  if (skipped.length > 0 && !options.skipBad) throw new BoxwoodError(skipped[0].code, skipped[0].reason);
  const summary = summarize(
    table,
    rule,
    sources.variants.every((variant) => sameRule(variant.rule, rule)),
  );
  const unusable = table.ends.length - summary.count;
  if (unusable > 0) {
    const image = table.precisions.indexOf(NO_CONFIDENCES);
    const rows = table.ends[image] - (table.ends[image - 1] ?? 0);
    if (summary.count === 0 || !options.skipBad) throw toBoxwoodError(noConfidences(rows), { path: options.source });
    context.warn(`Left out: ${counted(unusable, 'image')} without confidences`);
  }
  return {
    ...summary,
    variant: variantName(options.variant),
    bytes: compressed ? summary.compressedBytes : summary.plainBytes,
    limitedBy: sources.variants.map((variant) => cutNotice(variant, rule)).find(Boolean),
    cached,
    skipped,
  };
}

async function passOver(options: ThresholdOptions, context: Context): Promise<{ pass: HeldPass; cached: boolean }> {
  const { source, variant, prefix, annotations = [], skipBad, threads } = options;
  const nameOf = (variants: ResolvedSources['variants']): string =>
    JSON.stringify([source, variants.map(({ name }) => name), prefix, annotations]);
  // Which variant of an image DB is read depends on the rule. Any other source is known by its path alone.
  let known = await stillValid(nameOf([]), context);
  if (known) return { pass: known, cached: true };
  const sources = resolveSources([source], variant.rule);
  const name = nameOf(sources.variants);
  known = await stillValid(name, context);
  if (known) return { pass: known, cached: true };

  const paths = [...sources.files.flatMap(filesRead), ...annotations];
  const stride = Math.ceil(paths.length / FILES_CHECKED_AT_ONCE);
  // A folder changes when a file is added to it or removed.
  const folders = new Set([source, ...sources.files.map(({ path }) => (path === source ? path : dirname(path)))]);
  const sample = [...folders, ...paths.filter((_, index) => index % stride === 0)];
  const some = { paths: sample, stamp: await stampOf(sample, context) };
  const all = { paths, stamp: await stampOf(paths, context), checked: Date.now() };
  let pass = loadPass(name, all.stamp);
  const cached = pass !== undefined;
  if (!pass) {
    const scan = { files: sources.files, stage: 'Reading confidences', badItems: new BadItems(skipBad), threads };
    const settings = {
      naming: await readNaming(options, context),
      needsConfidences: variant.rule.mode === 'threshold' && !skipBad,
    };
    pass = { table: await readConfidences(scan, settings, context), skipped: scan.badItems.skipped };
    await savePass(name, all.stamp, pass, context);
  }
  known = { ...pass, sources, some, all };
  held.set(name, known);
  for (const oldest of [...held.keys()].slice(0, -PASSES_IN_MEMORY)) held.delete(oldest);
  return { pass: known, cached };
}

async function stillValid(name: string, context: Context): Promise<HeldPass | undefined> {
  const pass = held.get(name);
  if (!pass) return undefined;
  const { some, all } = pass;
  const isCurrent = (await stampOf(some.paths, context)) === some.stamp;
  held.delete(name);
  if (!isCurrent) return undefined;
  held.set(name, pass);
  if (Date.now() - all.checked > FULL_CHECK_EVERY_MS) {
    all.checked = Date.now();
    const forget = (): boolean => held.delete(name);
    setImmediate(
      () => void stampOf(all.paths, silentContext()).then((stamp) => stamp === all.stamp || forget(), forget),
    );
  }
  return pass;
}
