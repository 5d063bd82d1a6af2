import { statSync } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import type { Context } from '../../base/context.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { CARD_FILE, topFolderOf } from '../manifests/manifest.ts';
import { membersOf } from '../manifests/members.ts';
import { readManifest } from '../manifests/read-manifest.ts';
import { datasetCard, type CardText } from './card.ts';
import { planPackage } from './datasets.ts';
import { planTrims, type Exclusions } from './exclusions.ts';

const LARGEST_CARD_BYTES = 1 << 20;

export interface PackagePreview {
  card: string;
  /** Of the files as they lie on disk. Compacting and leaving out make the package smaller. */
  sourceBytes: number;
}

/** What `export` would write as the card. The figures of a trimmed DB are known only once it is written. */
export async function previewPackage(
  options: Partial<CardText> & Exclusions & SampleChoice & { paths: string[]; out?: string },
  context: Context,
): Promise<PackagePreview> {
  const { contents, datasets } = await planPackage(options, context);
  const trims = await planTrims(contents, options, context);
  for (const { dataset, kept, fact } of trims) {
    dataset.description &&= { ...dataset.description, count: kept.length, facts: [fact] };
  }
  const photoBytes = datasets.reduce((sum, dataset) => sum + dataset.photoBytes, 0);
  return {
    card: datasetCard({ ...options, title: options.title ?? topFolderOf(options.out ?? '') }, contents),
    sourceBytes: contents.files.values().reduce((sum, file) => sum + statSync(file).size, photoBytes),
  };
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
