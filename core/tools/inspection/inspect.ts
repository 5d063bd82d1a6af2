import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { requireExisting } from '../../base/files.ts';
import type { KindReader, Description, InspectOptions } from '../../data/kind.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';

/** The first that matches wins. Each is loaded only if those before it do not match. */
const KINDS: (() => Promise<KindReader>)[] = [
  async () => (await import('../../data/images/describe.ts')).imageDbKind,
  async () => (await import('../../data/text/describe.ts')).textDbKind,
  async () => (await import('../../data/plans/describe.ts')).planKind,
  async () => (await import('../../data/vectors/describe.ts')).storeKind,
  async () => (await import('../retrieval/describe.ts')).evaluationKind,
  async () => (await import('../retrieval/describe.ts')).duplicatesKind,
  async () => (await import('../retrieval/describe.ts')).negativesKind,

  async () => (await import('../manifests/describe.ts')).packageKind,
  async () => (await import('../../data/indexes/describe.ts')).indexKind,
  async () => (await import('../maps/vector-map.ts')).mapKind,
  async () => (await import('../partitions/describe.ts')).partitionsKind,
  async () => (await import('../partitions/checkpoints.ts')).checkpointsKind,
  async () => (await import('../../data/tfrecords/describe.ts')).tfRecordsKind,
  async () => (await import('../../data/images/describe-features.ts')).featuresKind,
  async () => (await import('../../data/text/describe-annotations.ts')).annotationsKind,
  async () => (await import('../../data/vectors/describe.ts')).vectorsKind,

  async () => (await import('./lmdb-kind.ts')).lmdbKind,
];

export async function inspectPath(
  path: string,
  options: InspectOptions & { key?: string },
  context: Context,
): Promise<Description & { path: string; key?: string; record?: unknown }> {
  try {
    const kind = await kindOf(path);
    const description = { ...(await kind.describe(path, options, context)), path };
    const { key } = options;
    if (key === undefined) return description;
    if (!kind.record) throw new BoxwoodError('usage', `--key does not apply to this kind (${description.kind})`);
    return { ...description, key, record: await kind.record(path, key, options, context) };
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

async function kindOf(path: string): Promise<KindReader> {
  requireExisting(path);
  for (const load of KINDS) {
    const kind = await load();
    if (await kind.matches(path)) return kind;
  }
  throw new BoxwoodError('unknown-format', whyUnknown(path), { path });
}
