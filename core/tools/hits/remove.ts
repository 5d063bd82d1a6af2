// `index remove`, with a list of ids of any length.
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { removeFromIndex, type Removal, type RemoveOptions } from '../../data/indexes/remove.ts';
import { KeyTable } from '../../formats/text/key-table.ts';
import { readLongIdList } from '../selection/id-list.ts';

export function removeListed(
  { ids: path, id = [], ...options }: Omit<RemoveOptions, 'lists'> & { ids?: string; id?: string[] },
  context: Context,
): Promise<Removal> {
  return closing(new KeyTable(), async (table) => {
    await readLongIdList(path ?? [], table, context);
    function* listed(): Generator<string> {
      for (let row = 0; row < table.count; row++) yield table.at(row);
    }
    return removeFromIndex({ ...options, lists: [{ path, ids: listed() }, { ids: id }] }, context);
  });
}
