// `dataset score`: the cosine of each sample's texts and photos.
import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import { lastCheckpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted } from '../../base/wording.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { claimField } from '../../data/datasets/fields.ts';
import type { IdWay } from '../../data/datasets/id-ways.ts';
import { requireSomeRows } from '../../data/datasets/keying.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { requireComparable } from '../../data/indexes/models.ts';
import { temporaryFolder } from '../../storage/temporary-folder.ts';
import type { IdMatch } from './match-ids.ts';
import { pairCosines } from './pair-cosines.ts';
import { openSide, type Side, type SideRequest } from './score-sides.ts';

const FIELD = 'score';

export interface ScoreRequest extends SampleChoice {
  dataset: string;
  text: SideRequest;
  image: SideRequest;
  /** In place of vectors. */
  model?: string;
  device: DeviceChoice;
  mixModels?: boolean;
  skipBad: boolean;
  threads?: number;
}

export interface ScoredSide extends IdMatch {
  /** Absent where `--model` made the vectors. */
  path?: string;
  idsAre: IdWay;
}

export interface Scored {
  path: string;
  /** The samples that have a score now. */
  count: number;
  total: number;
  /** Those whose score is the mean of several pairs. */
  averaged: number;
  scores: { min: number; median: number; max: number };
  textVectors: ScoredSide;
  imageVectors: ScoredSide;
  /** Where `--model` ran. */
  device?: string;
  skipped: SkippedItem[];
}

export async function scoreDataset(request: ScoreRequest, context: Context): Promise<Scored> {
  if (request.model !== undefined && [request.text, request.image].some((side) => Object.values(side).some(Boolean))) {
    throw new BoxwoodError('usage', 'Give --model or vectors, not both');
  }
  if (request.model === undefined && request.device === 'gpu') {
    throw new BoxwoodError('usage', '--device gpu applies only to --model');
  }
  const scratch = temporaryFolder();
  try {
    return await withDataset(request.dataset, 'write', (dataset) => score(dataset, request, scratch.path, context));
  } finally {
    scratch.remove();
  }
}

async function score(dataset: Dataset, request: ScoreRequest, scratch: string, context: Context): Promise<Scored> {
  const { model, device, skipBad, threads } = request;
  // Before hours of embedding: a dataset that cannot be changed says so here.
  dataset.db.exec("BEGIN IMMEDIATE; INSERT OR REPLACE INTO notes VALUES ('', ''); ROLLBACK");
  const rows = requireSomeRows(dataset, chosenRows(dataset, request));
  if (model !== undefined) await (await import('../../compute/models/embedder.ts')).requireTakesTexts(model, context);
  const bad = new BadItems(skipBad);
  const devices = new Set<string | undefined>();
  const sideOf = async (modality: Modality): Promise<Side> => {
    if (model === undefined) return openSide(dataset, modality, request[modality], context);
    const { embedSamples } = await import('../embedding/embed.ts');
    const out = join(scratch, modality);
    const options = { source: dataset.folder, out, model, device, skipBad, threads, ...EMBEDDING };
    const embedded = await embedSamples(dataset, rows, modality, options, context);
    for (const item of embedded.skipped) bad.skipped.push(item);
    devices.add(embedded.device);
    return openSide(dataset, modality, { vectors: out }, context);
  };
  const [image, text] = [await sideOf('image'), await sideOf('text')];
  requireComparable(undefined, [...image.sources, ...text.sources], request.mixModels);
  const [[texts], [photos]] = [text.sources, image.sources];
  if (texts.dim !== photos.dim) {
    const reason = `its vectors have ${texts.dim} dimensions, but those of ${photos.path} have ${photos.dim}`;
    throw new BoxwoodError('dimension-mismatch', reason, { path: texts.path });
  }
  const { scores, averaged } = await pairCosines({ dataset, rows, text, image, scratch, bad, threads }, context);
  const sorted = scores.filter((value) => !Number.isNaN(value)).sort();
  bad.requireSome(sorted.length, 'sample', { path: dataset.folder });
  await lastCheckpoint(context);
  writeScores(dataset, scores, context);
  const report = ({ match, path }: Side): ScoredSide => ({ ...match, path: model === undefined ? path : undefined });
  return {
    path: dataset.folder,
    count: sorted.length,
    total: dataset.count,
    averaged,
    scores: { min: sorted[0], median: sorted[sorted.length >> 1], max: sorted[sorted.length - 1] },
    textVectors: report(text),
    imageVectors: report(image),
    device: [...devices].join(', ') || undefined,
    skipped: bad.skipped,
  };
}

const EMBEDDING = { pooling: 'mean', batchSize: 32, blocksOnly: false, force: false, rank: 0, world: 1 } as const;

/** Earlier scores all go, since they may be another model's. */
function writeScores({ db, fields }: Dataset, scores: Float32Array, context: Context): void {
  db.transaction(() => {
    if (fields.some(({ name, origin }) => name === FIELD && origin !== 'source')) {
      const scored = db.prepare<[], number>(`SELECT _row FROM short_fields WHERE ${FIELD} NOT NULL`).pluck();
      let lost = 0;
      for (const row of scored.iterate()) lost += Number(Number.isNaN(scores[row]));
      if (lost > 0) context.warn(`The earlier score of ${counted(lost, 'other sample')} is cleared.`);
    }
    claimField(db, { name: FIELD, type: 'real', origin: 'dataset score' }, context.warn);
    const update = db.prepare(`UPDATE short_fields SET ${FIELD} = ? WHERE _row = ?`);
    scores.forEach((value, row) => Number.isNaN(value) || update.run(value, row));
  }).immediate();
}
