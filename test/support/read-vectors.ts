import { createHash } from 'node:crypto';
import { BadItems } from '../../core/base/bad-items.ts';
import { silentContext } from '../../core/base/context.ts';
import { readVectors } from '../../core/data/vectors/read-vectors.ts';
import { openVectorSources } from '../../core/data/vectors/sources/formats.ts';
import { toNumbers } from '../../core/formats/arrays/array-values.ts';

/** Everything that a vector file or store gives, as plain lists. `hash` is of the float32 bytes. */
export async function readAll(path, options = {}) {
  const [rows, ids, metadata, warnings] = [[], [], [], []];
  const [bad, hash] = [new BadItems(options.skipBad ?? false), createHash('sha1')];
  const context = { ...silentContext(), warn: (message) => warnings.push(message) };
  const sources = await openVectorSources([path], options);
  for await (const block of readVectors(sources, { dtype: 'float32', withMetadata: true, bad, context })) {
    const [values, dim] = [toNumbers(block.vectors), block.vectors.shape[1]];
    for (let start = 0; start < values.length; start += dim) rows.push(values.slice(start, start + dim));
    ids.push(...Array.from(block.ids, String));
    metadata.push(...(block.metadata ?? []));
    hash.update(block.vectors.bytes);
  }
  return { rows, ids, metadata, warnings, skipped: bad.skipped, hash: hash.digest('hex') };
}
