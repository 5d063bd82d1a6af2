import { join } from 'node:path';
import { isFile } from '../../../base/files.ts';
import { storedNpy } from '../../../formats/arrays/npy.ts';
import { fileAt } from '../../../formats/bytes/file-source.ts';
import { isStore, METADATA_FILE, VectorStore, VECTORS_FILE } from '../store/vector-store.ts';
import { sourceOfMatrix } from './matrix.ts';
import type { VectorFormat, VectorSource } from './source.ts';

export const storeFormat: VectorFormat = {
  matches: isStore,
  open(path: string): VectorSource {
    const { model, partialModel, numbered } = new VectorStore(path).facts;
    // Read and not mapped, so that a pass over the store leaves nothing in this process's memory.
    const vectors = storedNpy(fileAt(join(path, VECTORS_FILE)));
    const source = sourceOfMatrix({ path, format: 'store' }, vectors, ({ withMetadata }) => {
      const store = new VectorStore(path);
      return (start, end) => ({
        ids: numbered ? undefined : store.ids(start, end),
        metadata: withMetadata ? store.metadata?.slice(start, end) : undefined,
      });
    });
    return { ...source, hasIds: !numbered, hasMetadata: isFile(join(path, METADATA_FILE)), model, partialModel };
  },
};
