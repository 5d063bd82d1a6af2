// A typed text or a photo as a query.
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import type { EmbeddingModel } from '../vectors/sources/source.ts';
import { openEmbedder, type Embedder, type Modality } from './embedder.ts';

export interface Query {
  text?: string;
  image?: string;
  /** For an index that does not record its own. */
  model?: string;
  threads?: number;
}

/** The window asks one query after another, and loading takes far longer than embedding. */
const latest: Partial<Record<Modality, { key: string; embedder: Embedder }>> = {};

export async function embedQuery(
  query: Query,
  index: { model?: EmbeddingModel; dim: number },
  context: Context,
): Promise<Float32Array> {
  const model =
    query.model === undefined || query.model === index.model?.name
      ? index.model
      : { name: query.model, pooling: 'mean' as const };
  if (!model) {
    throw new BoxwoodError('usage', 'This index does not record the model that made its vectors; name it with --model');
  }
  if (query.text?.trim() === '') throw new BoxwoodError('usage', '--text is empty');
  const [modality, key] = [query.text === undefined ? 'image' : 'text', JSON.stringify(model)] as const;
  const known = latest[modality];
  const embedder = known?.key === key ? known.embedder : await openEmbedder(model, modality, query.threads, context);
  // A query may still be running on the one that this replaces, so that is left to the collector.
  latest[modality] = { key, embedder };
  const vector = await embedder.embed([await embedder.prepare(query.text ?? query.image ?? '')]);
  if (vector.length === index.dim) return vector;
  throw new BoxwoodError(
    'dimension-mismatch',
    `${model.name} gives ${vector.length} dimensions, but the index has ${index.dim}`,
  );
}
