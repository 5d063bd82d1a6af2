// Every layout that `dataset create` reads.
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';
import type { SampleFormat, SourceFlags } from './format.ts';

/** Each is offered the paths that those before it have left, and is loaded only then. */
const FORMATS: (() => Promise<SampleFormat>)[] = [
  async () => (await import('./shards/format.ts')).shardFormat,
  async () => (await import('./photos.ts')).photoFormat,
];

export interface Claim {
  format: SampleFormat;
  paths: string[];
}

/** The format of each path, in the order in which the paths were given, and the paths that have none. */
export async function claimSources(
  paths: readonly string[],
  flags: SourceFlags,
  context: Context,
): Promise<{ claims: Claim[]; unknown: string[] }> {
  const claims: Claim[] = [];
  let unknown = [...paths];
  for (const load of FORMATS) {
    if (unknown.length === 0) break;
    const format = await load();
    const claimed = new Set(await format.claim(unknown, flags, context));
    if (claimed.size > 0) claims.push({ format, paths: unknown.filter((path) => claimed.has(path)) });
    unknown = unknown.filter((path) => !claimed.has(path));
  }
  return { claims: claims.sort((a, b) => paths.indexOf(a.paths[0]) - paths.indexOf(b.paths[0])), unknown };
}

export function unknownSource(path: string): BoxwoodError {
  const hint = 'A dataset is made from photos, annotations, conversations, WebDataset shards, Parquet files or DBs.';
  return new BoxwoodError('unknown-format', whyUnknown(path, 'with photos or texts'), { path }, { hint });
}
