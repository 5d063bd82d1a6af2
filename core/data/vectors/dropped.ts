// What a copy of some vectors leaves behind.
import type { Context } from '../../base/context.ts';
import { counted, someOf } from '../../base/wording.ts';
import type { VectorSource } from './sources/source.ts';

/** A store keeps metadata, and an exported file does not. */
export function droppedFrom({ unread = [], hasMetadata }: VectorSource, keepsMetadata: boolean): string[] {
  return [...unread.map((name) => `"${name}"`), ...(hasMetadata && !keepsMetadata ? ['the metadata'] : [])];
}

export function warnOfDropped(sources: readonly VectorSource[], keepsMetadata: boolean, context: Context): void {
  const describe = (source: VectorSource): string | undefined => {
    const names = droppedFrom(source, keepsMetadata);
    return names.length > 0 ? `not copied: ${someOf(names, 20)}` : undefined;
  };
  warnOfEach(sources, describe, context);
}

/** Shards that would all say the same say it once. */
export function warnOfEach(
  sources: readonly VectorSource[],
  describe: (source: VectorSource) => string | undefined,
  context: Context,
): void {
  for (const [message, [{ path }, ...others]] of Map.groupBy(sources, describe)) {
    const more = others.length > 0 ? ` and ${counted(others.length, 'other file')}` : '';
    if (message) context.warn(`${path}${more}: ${message}`);
  }
}
