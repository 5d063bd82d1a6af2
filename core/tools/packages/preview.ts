import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Context } from '../../base/context.ts';
import { CLASS_NAMES_FILE } from '../../compute/detectors/vocabulary.ts';
import { PREPROCESSOR_FILE } from '../../compute/models/preprocessor.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { CARD_FILE, topFolderOf } from '../manifests/manifest.ts';
import { membersOf } from '../manifests/members.ts';
import { readManifest } from '../manifests/read-manifest.ts';
import { datasetCard, type CardText } from './card.ts';
import { planPackage } from './datasets.ts';
import { planTrims, type Exclusions, type LeftOut } from './exclusions.ts';
import { findHolders, notPacked, type NotPacked } from './package-links.ts';
import { describeTrims } from './trim-preview.ts';

const LARGEST_CARD_BYTES = 1 << 20;

export interface PackagePreview {
  card: string;
  /** Of the files as they lie on disk. Compacting and leaving out make the package smaller. */
  sourceBytes: number;
  /** Each thing in it: its path on disk, and its kind, such as `Text DB`. */
  items: { source: string; title: string }[];
  leftOut: LeftOut[];
  /** Inside the package: the plans that are made again without what is left out. */
  replanned: string[];
  /** Each with the paths that would pack it. */
  notPacked: (NotPacked & { paths: string[] })[];
}

/** What `export` would write. */
export async function previewPackage(
  options: Partial<CardText> & Exclusions & SampleChoice & { paths: string[]; out?: string },
  context: Context,
): Promise<PackagePreview> {
  const { contents, datasets } = await planPackage(options, context);
  const trims = await planTrims(contents, options, context);
  const holders = findHolders(contents);
  const replanned = await describeTrims(contents, trims, holders, context);
  const photoBytes = datasets.reduce((sum, dataset) => sum + dataset.photoBytes, 0);
  return {
    card: datasetCard({ ...options, title: options.title ?? topFolderOf(options.out ?? '') }, contents),
    sourceBytes: contents.files.values().reduce((sum, file) => sum + statSync(file).size, photoBytes),
    items: contents.datasets.map(({ source, description }) => ({ source, title: description?.title ?? 'Other item' })),
    leftOut: [...datasets, ...trims].flatMap(({ leftOut }) => leftOut ?? []),
    replanned,
    notPacked: notPacked(holders).map((one) => ({ ...one, paths: withCompanions(one.path).filter(existsSync) })),
  };
}

/** An ONNX detector is not the same without the files beside it. */
function withCompanions(path: string): string[] {
  if (!path.endsWith('.onnx')) return [path];
  const beside = [PREPROCESSOR_FILE, CLASS_NAMES_FILE].map((name) => join(dirname(path), name));
  return [path, `${path}.data`, `${path}_data`, ...beside];
}

/** The card of a package that exists. Null if it has none, or one too large to show. */
export async function readCard(path: string): Promise<string | null> {
  const { prefix } = await readManifest(path);
  for await (const { name, size, isRegular, chunks } of membersOf(path)) {
    if (name !== prefix + CARD_FILE) continue;
    return isRegular && size <= LARGEST_CARD_BYTES ? (await buffer(chunks())).toString() : null;
  }
  return null;
}
