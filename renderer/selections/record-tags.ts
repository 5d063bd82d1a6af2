import type { RecordTag } from '../../core/tools/browsing/set-tags.ts';
import { query } from '../state/bridge.ts';

const gathering = new Map<string, { ids: string[]; reply: Promise<RecordTag[][]> }>();

/** The tags of the samples behind a record of `of`. The tiles that are drawn together share one lookup. */
export async function sampleTagsOf(dataset: string, of: string, id: string): Promise<RecordTag[]> {
  let batch = gathering.get(of);
  if (!batch) {
    const ids: string[] = [];
    const reply = Promise.resolve().then(() => {
      gathering.delete(of);
      return query('lookup record tags', { path: dataset, of: of === dataset ? undefined : of, ids });
    });
    gathering.set(of, (batch = { ids, reply }));
  }
  const place = batch.ids.push(id) - 1;
  return (await batch.reply)[place];
}
