// Checks of DBs against each other.
import { basename, dirname } from 'node:path';
import type { Context } from '../../base/context.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { linkedImages } from '../../data/plans/datasets.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import type { ImageScan } from './check-images.ts';
import { reportLink } from './check-others.ts';
import { checkTargetBoxes } from './check-referring.ts';
import { imageKeysOf, type TextScan } from './check-texts.ts';
import { DETECTED_PREFIX, GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { Findings, Scanned } from './problems.ts';
import { keySetOf } from './scan-records.ts';

type KeySet = Pick<Set<string>, 'has' | 'keys'>;

/** With no image DB at hand, a text DB is held against the one it was built with, if that is still there. */
export async function checkAgainstImages(
  text: Scanned<TextScan>,
  images: Scanned<ImageScan>[],
  context: Context,
): Promise<void> {
  const { findings, scan } = text;
  const linked = linkedImages(findings.path);
  // Where the images were named, it does not matter that they are no longer where they were.
  if (linked && (images.length === 0 || linked.state !== 'missing')) reportLink(findings, linked);
  const holders = new Map<string, KeySet>(images.map((variant) => [variant.findings.path, variant.scan.records]));
  if (holders.size === 0 && linked && isLmdbFolder(linked.path))
    holders.set(linked.path, keySetOf(linked.path, 'image'));
  if (holders.size === 0) return;
  const keySets = [...holders.values()];
  const exists = (key: string): boolean => keySets.some((keys) => keys.has(key));
  for (const [id, facts] of scan.records) {
    for (const key of imageKeysOf(facts)) {
      if (exists(key) || (scan.isReferring && exists(key.replace(GROUND_TRUTH_PREFIX, DETECTED_PREFIX)))) continue;
      findings.add('missing-image', 'text', id, `it needs ${key}`);
    }
  }
  for (const variant of scan.isReferring ? holders.keys() : []) await checkTargetBoxes(text, variant, context);
}

/** The folder that holds a variant. A renamed one stands alone. */
export function rootOf(variant: string): string {
  return parseVariantName(basename(variant)) ? dirname(variant) : variant;
}

export function checkSharedImages(texts: Scanned<TextScan>[], images: Scanned<ImageScan>[]): void {
  if (texts.length > 1) {
    reportShared(texts.map(({ findings, scan }) => [findings, new Set(scan.records.values().flatMap(imageKeysOf))]));
  }
  // The variants of one DB are meant to hold the same images.
  const roots = Map.groupBy(images, ({ findings }) => rootOf(findings.path));
  reportShared(Array.from(roots.values(), ([{ findings, scan }]) => [findings, scan.records]));
}

/** A pair is reported once, on the later of the two. */
function reportShared(users: [Findings, KeySet][]): void {
  users.forEach(([findings, keys], position) => {
    for (const [earlier, earlierKeys] of users.slice(0, position)) {
      for (const key of keys.keys()) {
        if (earlierKeys.has(key)) findings.add('shared-images', 'image', key, `also in ${earlier.path}`);
      }
    }
  });
}
