// Texts or photos as queries, embedded a batch at a time by whatever made the index's vectors.
import type { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { batchesOf } from '../../base/threads/pool.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import { queryEmbedder } from '../../data/indexes/embed-query.ts';
import { knownModel } from '../../data/indexes/models.ts';
import {
  embedFor,
  type NamedQuery,
  type QueryBatch,
  type QuerySet,
  type SearchOptions,
} from '../../data/indexes/search.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { givenItems, type ItemChoice } from '../embedding/given-items.ts';
import type { Item } from '../embedding/items.ts';

const EMBEDDED_AT_ONCE = 32;

export async function embeddedQueries(
  request: SearchOptions & ItemChoice & { modality: Modality },
  bad: BadItems,
  context: Context,
): Promise<QuerySet> {
  const { modality, queries: path } = request;
  const { items } = await givenItems(path as string, request, bad, context);
  bad.requireSome(items.length, 'query', { path });
  const index = cachedIndex(request.index);
  const { header, provenance, location } = index;
  const facts = { ...provenance?.options, path: location.folder ?? location.file, dim: header.dim };
  const alone = async ({ content }: Item): Promise<Float32Array> =>
    (await embedFor({ ...request, [modality]: content }, index, context)).vector;

  /** A detector takes one photo at a time. Without a model, `embedFor` says what is missing. */
  const isOneByOne =
    knownModel(facts)?.regions !== undefined || (facts.pool !== undefined && request.model === undefined);
  const embedder = isOneByOne ? undefined : await queryEmbedder(request, modality, facts, context);
  async function* batches(size: number): AsyncGenerator<QueryBatch> {
    let done = 0;
    for (const batch of batchesOf(items, size)) {
      const [values, named] = [new Float32Array(batch.length * header.dim), [] as NamedQuery[]];
      for (const some of batchesOf(batch, embedder ? EMBEDDED_AT_ONCE : 1)) {
        const outcomes = await Promise.allSettled(some.map((item) => embedder?.prepare(item.content) ?? alone(item)));
        const [start, ready] = [named.length * header.dim, [] as unknown[]];
        for (const [place, outcome] of outcomes.entries()) {
          const { id, content } = some[place];
          if (outcome.status === 'rejected') bad.report(outcome.reason, { key: id });
          else {
            ready.push(outcome.value);
            named.push(modality === 'text' ? { id, text: content } : { id, photo: content });
          }
        }
        if (ready.length > 0) values.set(embedder ? await embedder.embed(ready) : (ready[0] as Float32Array), start);
        context.progress({ stage: 'Embedding', done: (done += some.length), total: items.length, unit: 'queries' });
        await checkpoint(context);
      }
      if (named.length > 0) yield { values: values.subarray(0, named.length * header.dim), named };
    }
  }
  return { total: items.length, batches };
}
