import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { requireExisting } from '../../base/files.ts';
import type { Description, InspectOptions, KindReader } from '../../data/kind.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';
import { detectKind, type Kind } from './kinds.ts';

export interface Inspection extends Description {
  kind: Kind;
  path: string;
  key?: string;
  record?: unknown;
}

export async function inspectPath(
  path: string,
  options: InspectOptions & { key?: string; among?: readonly Kind[] },
  context: Context,
): Promise<Inspection> {
  try {
    requireExisting(path);
    const { reader } = (await detectKind(path, options.among, context)) ?? {};
    if (!reader) throw new BoxwoodError('unknown-format', whyUnknown(path), { path });
    const description = { ...(await describeWith(reader, path, options, context)), path } as Inspection;
    const { key } = options;
    if (key === undefined) return description;
    if (!reader.record) throw new BoxwoodError('usage', `--key does not apply to this kind (${description.kind})`);
    return { ...description, key, record: await reader.record(path, key, options, context) };
  } catch (error) {
    throw toBoxwoodError(error, { path });
  }
}

/** Any Parquet file passes for vectors until it is opened, and one with photos has none. */
async function describeWith(
  reader: KindReader,
  path: string,
  options: InspectOptions & { among?: readonly Kind[] },
  context: Context,
): Promise<Description> {
  let description: Description;
  try {
    description = await reader.describe(path, options, context);
  } catch (error) {
    const samples =
      !options.among &&
      toBoxwoodError(error).code === 'unknown-format' &&
      (await detectKind(path, ['samples'], context));
    if (!samples || samples.reader === reader) throw error;
    return samples.reader.describe(path, options, context);
  }
  if (options.among || !['annotations', 'vectors'].includes(description.kind)) return description;
  return (await import('./table-samples.ts')).withSamples(path, description, context);
}
