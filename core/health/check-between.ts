// Checks of DBs against each other.
import { basename, dirname } from 'node:path';
import { ImageDb } from '../images/image-db.ts';
import { isLmdbFolder } from '../storage/lmdb-reader.ts';
import { readProvenance } from '../storage/provenance.ts';
import { parseVariantName } from '../images/variants.ts';
import type { ImageScan } from './check-images.ts';
import { imageKeysOf, type TextScan } from './check-texts.ts';
import { DETECTED_PREFIX, GROUND_TRUTH_PREFIX } from './examine-text.ts';
import type { Findings } from './problems.ts';
import { recordKeys } from './scan-records.ts';

export interface Scanned<Scan> {
  findings: Findings;
  scan: Scan;
}

type KeySet = Pick<Set<string>, 'has' | 'keys'>;

/** With no image DB at hand, a text DB is held against the one it was built with, if that is still there. */
export function checkImagesExist({ findings, scan }: Scanned<TextScan>, images: Scanned<ImageScan>[]): void {
  const holders: KeySet[] = images.length > 0 ? images.map(({ scan }) => scan.records) : recordedImages(findings.path);
  if (holders.length === 0) return;
  const exists = (key: string): boolean => holders.some((keys) => keys.has(key));
  for (const [id, facts] of scan.records) {
    for (const key of imageKeysOf(facts)) {
      if (exists(key) || (scan.isReferring && exists(key.replace(GROUND_TRUTH_PREFIX, DETECTED_PREFIX)))) continue;
      findings.add('missing-image', 'text', id, `it needs ${key}`);
    }
  }
}

function recordedImages(textDb: string): KeySet[] {
  const path = readProvenance<{ images: string }>(textDb)?.options.images;
  if (typeof path !== 'string' || !isLmdbFolder(path)) return [];
  const db = new ImageDb(path);
  try {
    return [new Set(recordKeys(db.lmdb, 'image'))];
  } finally {
    db.close();
  }
}

export function checkSharedImages(texts: Scanned<TextScan>[], images: Scanned<ImageScan>[]): void {
  if (texts.length > 1) {
    reportShared(texts.map(({ findings, scan }) => [findings, new Set(scan.records.values().flatMap(imageKeysOf))]));
  }
  // The variants of one DB are meant to hold the same images.
  const rootOf = (path: string): string => (parseVariantName(basename(path)) ? dirname(path) : path);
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
