// A typed text or a photo as a query.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { openEmbedder, usualPooling, type Embedder, type Modality } from '../../compute/models/embedder.ts';
import { weightsOf, type NamedModel, type Origin } from '../vectors/same-model.ts';
import { checkModel, knownModel } from './models.ts';

export interface Query {
  text?: string;
  image?: string;
  /** A file's bytes, in place of those at `image`. */
  photo?: Uint8Array;
  /** For an index that does not record its own. */
  model?: string;
  /** Allows a model other than the index's. */
  mixModels?: boolean;
  threads?: number;
}

/** The window asks one query after another, and loading takes far longer than embedding. */
const latest: Partial<Record<Modality, { key: string; embedder: Embedder }>> = {};

export async function embedQuery(
  query: Query,
  index: Origin & { dim: number },
  context: Context,
): Promise<Float32Array> {
  if (query.text?.trim() === '') throw new BoxwoodError('usage', '--text is empty');
  const embedder = await queryEmbedder(query, query.text === undefined ? 'image' : 'text', index, context);
  return embedder.embed([await embedder.prepare(query.photo ?? query.text ?? query.image ?? '')]);
}

/** The index's own model, or the one that `query` names. */
export async function queryEmbedder(
  query: Query,
  modality: Modality,
  index: Origin & { dim: number },
  context: Context,
): Promise<Pick<Embedder, 'prepare' | 'embed'>> {
  const { pooling, ...found } = modelFor(query, index);
  const model = { ...found, pooling: pooling ?? (await usualPooling(found.name, modality, context)) };
  const key = JSON.stringify(model);
  // One query is embedded before a GPU has started.
  const settings = { provider: 'cpu', threads: threadCount(query.threads) } as const;
  const known = latest[modality];
  const embedder = known?.key === key ? known.embedder : await openEmbedder(model, modality, settings, context);
  // A model from the hub may have been downloaded only now.
  if (embedder !== known?.embedder) modelFor(query, index);
  // The model that this replaces is not closed, since a query may still use it. The garbage collector frees it.
  latest[modality] = { key, embedder };
  return {
    prepare: embedder.prepare,
    async embed(prepared) {
      const values = await embedder.embed(prepared);
      const dim = values.length / prepared.length;
      if (dim === index.dim) return values;
      throw new BoxwoodError(
        'dimension-mismatch',
        `${model.name} gives ${dim} dimensions, but the index has ${index.dim}`,
      );
    },
  };
}

export function modelFor({ model: given, mixModels }: Query, index: Origin): NamedModel {
  const name = given ?? index.model?.name;
  if (name === undefined) {
    throw new BoxwoodError('usage', 'This index does not record the model that made its vectors; name it with --model');
  }
  const known = knownModel(index);
  // Loaded by name only, so that the weights found now can be compared with the recorded ones.
  const isSame = checkModel(known, { name }, { path: index.path }, mixModels);
  const pooling = known && (isSame || name === known.name) ? known.pooling : undefined;
  return { name, pooling, weights: weightsOf(name) };
}
