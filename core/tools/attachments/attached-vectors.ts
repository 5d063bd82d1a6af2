// Which of a dataset's attached vectors a command takes.
import { existsSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { attachmentsAt, readAttachments, type Attachment } from '../../data/datasets/attachments.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { knownKeying } from '../../data/datasets/keying.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { requireFresh } from '../../data/datasets/staleness.ts';
import { locateImageDb, isImageDb } from '../../data/images/locate.ts';
import type { SourceOptions } from '../../data/vectors/sources/source.ts';

export interface VectorChoice {
  /** One of them by name. */
  vectors?: string;
  modality?: Modality;
  /** Decides between the vectors of texts and of photos, where `modality` does not. */
  preferred?: Modality;
}

export type ChosenVectors = Pick<Attachment, 'path' | 'column' | 'idColumn'>;

const NOUNS = { text: 'texts', image: 'photos' };

/** An image DB's features stand in where a dataset has no other vectors. `flags` is how the user chooses. */
export function attachedVectors(
  dataset: Dataset,
  { vectors, modality, preferred }: VectorChoice,
  { flags, orImageDb }: { flags: string; orImageDb: boolean },
  context: Context,
): ChosenVectors {
  const named = vectors !== undefined && isImageDb(vectors) ? locateImageDb(vectors).stored.folder : vectors;
  const all = named === undefined ? readAttachments(dataset) : attachmentsAt(dataset, named);
  if (named !== undefined && all.length === 0) return unattached(dataset, named, modality);
  const fitting = all.filter((one) => !modality || (one.modality ?? (named && modality)) === modality);
  const ofKind = (kind: string): Attachment[] => fitting.filter((one) => one.kind === kind);
  const candidates = ofKind('vectors').length > 0 || !orImageDb ? ofKind('vectors') : ofKind('image-db');
  const present = candidates.filter(({ path }) => existsSync(path));
  const isDecided = preferred && present.every((one) => one.modality);
  const favoured = isDecided ? present.filter((one) => one.modality === preferred) : [];
  const [chosen, ...others] = [favoured, present].find(({ length }) => length > 0) ?? candidates.slice(0, 1);
  const path = dataset.folder;
  if (!chosen) {
    const of = modality ? ` --of ${NOUNS[modality]}` : '';
    const hint = `Make some with "boxwood vectors embed DATASET${of} --model NAME --out DIR", or attach yours with "boxwood dataset attach DATASET VECTORS${of}".`;
    const reason = `no vectors${modality ? ` of its ${NOUNS[modality]}` : ''} are attached${named ? ` at ${named}` : ''}`;
    throw new BoxwoodError('not-found', reason, { path }, { hint });
  }
  if (others.length > 0) {
    const names = present.map((one) => one.path + (one.modality ? ` (${NOUNS[one.modality]})` : ''));
    const hint = `Choose with ${flags}.`;
    throw new BoxwoodError('ambiguous', `several sets of vectors are attached: ${someOf(names)}`, { path }, { hint });
  }
  requireFresh(dataset, chosen, context);
  for (const gone of candidates) if (!present.includes(gone)) context.warn(`${gone.path} is attached, but is gone`);
  return chosen;
}

/** What was made from a read-only dataset is not attached, but knows its samples. */
function unattached(dataset: Dataset, path: string, modality: Modality | undefined): ChosenVectors {
  const known = knownKeying(dataset, path);
  if (known && modality && known.modality !== modality) {
    throw new BoxwoodError('usage', `these are not vectors of ${NOUNS[modality]}`, { path });
  }
  return { path };
}

/** What to give a reader of vectors, so that it reads those of the chosen samples. */
export function sampleVectorsOf(
  folder: string,
  { where, top, ...choice }: VectorChoice & SampleChoice,
  context: Context,
): Promise<{ path: string; options: SourceOptions }> {
  return withDataset(folder, 'read', (dataset) => {
    const flags = '--of texts, --of photos or --vectors PATH';
    const { path, column, idColumn } = attachedVectors(dataset, choice, { flags, orImageDb: true }, context);
    return { path, options: { column, idColumn, samples: { dataset: folder, where, top } } };
  });
}
