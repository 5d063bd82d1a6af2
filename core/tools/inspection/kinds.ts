// Every kind of data that Boxwood knows, and the one place that tells which of them a path is.
import type { Context } from '../../base/context.ts';
import type { KindReader } from '../../data/kind.ts';

interface Entry<Name extends string> {
  kind: Name;
  load: () => Promise<KindReader>;
}

const entry = <const Name extends string>(kind: Name, load: Entry<Name>['load']): Entry<Name> => ({ kind, load });

/** The first that matches wins. Each is loaded only if those before it do not match. */
const REGISTRY = [
  entry('dataset', async () => (await import('../../data/datasets/describe.ts')).datasetKind),
  entry('image-db', async () => (await import('../../data/images/describe.ts')).imageDbKind),
  entry('text-db', async () => (await import('../../data/text/describe.ts')).textDbKind),
  entry('plan', async () => (await import('../../data/plans/describe.ts')).planKind),
  entry('vectors', async () => (await import('../../data/vectors/describe.ts')).storeKind),
  entry('evaluation', async () => (await import('../retrieval/describe.ts')).evaluationKind),
  entry('duplicates', async () => (await import('../retrieval/describe.ts')).duplicatesKind),
  entry('negatives', async () => (await import('../retrieval/describe.ts')).negativesKind),
  entry('package', async () => (await import('../manifests/describe.ts')).packageKind),
  entry('index', async () => (await import('../../data/indexes/describe.ts')).indexKind),
  entry('map', async () => (await import('../maps/vector-map.ts')).mapKind),
  entry('partitions', async () => (await import('../partitions/describe.ts')).partitionsKind),
  entry('checkpoints', async () => (await import('../partitions/checkpoints.ts')).checkpointsKind),
  entry('records', async () => (await import('../../data/tfrecords/describe.ts')).tfRecordsKind),
  entry('features', async () => (await import('../../data/images/describe-features.ts')).featuresKind),
  entry('annotations', async () => (await import('../../data/text/describe-annotations.ts')).annotationsKind),
  entry('vectors', async () => (await import('../../data/vectors/describe.ts')).vectorsKind),
  entry('samples', async () => (await import('../importing/describe.ts')).samplesKind),
  entry('lmdb', async () => (await import('./lmdb-kind.ts')).lmdbKind),
];

/** `arrays` is a file of several arrays, any of which may be the vectors. The reader of vectors reports it. */
export type Kind = (typeof REGISTRY)[number]['kind'] | 'arrays';

/** Nearly any folder can be a source of samples, which says nothing of the DBs or files that it holds. */
export const KINDS_BUT_SAMPLES: readonly Kind[] = REGISTRY.map(({ kind }) => kind).filter((kind) => kind !== 'samples');

/** With `among`, only those kinds are tried. */
export async function detectKind(
  path: string,
  among?: readonly Kind[],
  context?: Context,
): Promise<{ kind: Kind; reader: KindReader } | undefined> {
  for (const { kind, load } of REGISTRY) {
    if (among && !among.includes(kind)) continue;
    const reader = await load();
    if (await reader.matches(path, context)) return { kind, reader };
  }
  return undefined;
}
