import { join } from 'node:path';
import { isFile } from '../../../base/files.ts';
import { storedNpy } from '../../../formats/arrays/npy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isStore, METADATA_FILE, VectorStore, VECTORS_FILE } from '../store/vector-store.ts';
import { sourceOfMatrix } from './matrix.ts';
import type { AnnotatedBlock, Reading, VectorFormat, VectorSource } from './source.ts';

export const storeFormat: VectorFormat = {
  matches: isStore,
  open(path: string): VectorSource {
    const { model, partialModel, numbered } = new VectorStore(path).facts;
    // Read and not mapped, so that a pass over the store leaves nothing in this process's memory.
    const vectors = storedNpy(fileAt(join(path, VECTORS_FILE)));
    const origin = { path, format: 'store' } as const;
    const source = sourceOfMatrix(origin, vectors);
    async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
      const [store, { withMetadata = false, context }] = [new VectorStore(path), reading];
      if (!numbered || withMetadata) await store.load(context, withMetadata);
      const annotate = (start: number, end: number): Omit<AnnotatedBlock, 'vectors'> => ({
        ids: numbered ? undefined : store.ids(start, end),
        metadata: withMetadata ? store.metadata?.slice(start, end) : undefined,
      });
      yield* sourceOfMatrix(origin, vectors, () => annotate).blocks(reading);
    }
    return {
      ...source,
      blocks,
      hasIds: !numbered,
      hasMetadata: isFile(join(path, METADATA_FILE)),
      model,
      partialModel,
    };
  },
};
