import { join } from 'node:path';
import { isFile } from '../../../base/files.ts';
import { isStore, METADATA_FILE, VectorStore, VECTORS_FILE } from '../store/vector-store.ts';
import { npyFormat } from './containers.ts';
import type { AnnotatedBlock, Reading, VectorFormat, VectorSource } from './source.ts';

export const storeFormat: VectorFormat = {
  matches: isStore,
  open(path: string): VectorSource {
    const { dim, count, facts } = new VectorStore(path);
    const { model, partialModel, numbered } = facts;
    const hasIds = !numbered;

    // Read and not mapped, so that a pass over the store leaves nothing in this process's memory.
    async function* blocks(reading: Reading): AsyncGenerator<AnnotatedBlock> {
      const store = new VectorStore(path);
      let start = 0;
      for await (const { vectors } of (await npyFormat.open(join(path, VECTORS_FILE), {})).blocks(reading)) {
        const end = start + vectors.shape[0];
        const metadata = reading.withMetadata ? store.metadata?.slice(start, end) : undefined;
        yield { vectors, ids: hasIds ? store.ids(start, end) : undefined, metadata };
        start = end;
      }
    }

    const hasMetadata = isFile(join(path, METADATA_FILE));
    return { path, format: 'store', dim, dtype: 'float16', count, hasIds, hasMetadata, model, partialModel, blocks };
  },
};
