// Checks of DBs against each other.
import { basename, dirname } from 'node:path';
import { closingAll } from '../../base/closing.ts';
import { RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { parseVariantName } from '../../data/images/variants.ts';
import { linkedImages } from '../../data/plans/datasets.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import type { ImageScan } from './check-images.ts';
import { reportLink } from './check-others.ts';
import { checkTargetBoxes } from './check-referring.ts';
import type { TextScan } from './check-texts.ts';
import { DETECTED_PREFIX, GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { Findings, Scanned } from './problems.ts';
import { keyPieces } from './scan-records.ts';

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
  const { records, isReferring } = scan;
  const keys = records.imageKeys;
  const holders = new Map<string, RowMap>(images.map((variant) => [variant.findings.path, variant.scan.records]));
  if (holders.size === 0 && linked && isLmdbFolder(linked.path)) {
    const held = new RowMap();
    for await (const piece of keyPieces(linked.path, 'image', context)) {
      // Keys that no text names matter only where a text may go by another.
      for (const image of isReferring ? keys.addAll(piece) : keys.findAll(piece)) if (image >= 0) held.set(image);
    }
    holders.set(linked.path, held);
  }
  if (holders.size === 0) return;
  const keySets = [...holders.values()];
  const exists = (image: number): boolean => keySets.some((held) => held.has(image));
  const detected = (image: number): number =>
    keys.indexOf(keys.at(image).replace(GROUND_TRUTH_PREFIX, DETECTED_PREFIX));
  const report = findings.reporter('text', records.ids);
  await records.each(context, (row) => {
    for (const image of records.images.listAt(row)) {
      if (exists(image) || (isReferring && exists(detected(image)))) continue;
      report('missing-image', row, () => `it needs ${keys.at(image)}`);
    }
  });
  for (const variant of scan.isReferring ? holders.keys() : []) await checkTargetBoxes(text, variant, context);
}

/** The folder that holds a variant. A renamed one stands alone. */
export function rootOf(variant: string): string {
  return parseVariantName(basename(variant)) ? dirname(variant) : variant;
}

export async function checkSharedImages(
  texts: Scanned<TextScan>[],
  images: Scanned<ImageScan>[],
  keys: KeyTable,
  context: Context,
): Promise<void> {
  await closingAll(async (own) => {
    const users: [Findings, RowMap][] = [];
    for (const { findings, scan } of texts.length > 1 ? texts : []) {
      const used = own(new RowMap());
      await scan.records.each(context, (row) => scan.records.images.listAt(row).forEach((image) => used.set(image)));
      users.push([findings, used]);
    }
    await reportShared(users, keys, context);
  });
  // The variants of one DB are meant to hold the same images.
  const roots = Map.groupBy(images, ({ findings }) => rootOf(findings.path));
  await reportShared(
    Array.from(roots.values(), ([{ findings, scan }]) => [findings, scan.records]),
    keys,
    context,
  );
}

/** A pair is reported once, on the later of the two. */
async function reportShared(users: [Findings, RowMap][], keys: KeyTable, context: Context): Promise<void> {
  for (const [position, [findings, images]] of users.entries()) {
    const report = findings.reporter('image', keys);
    for (const [earlier, earlierImages] of users.slice(0, position)) {
      const detail = `also in ${earlier.path}`;
      await images.each(context, (image) => earlierImages.has(image) && report('shared-images', image, detail));
    }
  }
}
