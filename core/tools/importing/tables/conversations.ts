// Files of conversations, in any container of rows.
import type { Context } from '../../../base/context.ts';
import type { SampleFormat, SourceFlags } from '../format.ts';
import { layoutOf, turnsOf, withSplits, withTurns, type TableLayout } from './layout.ts';
import { readTables } from './read-tables.ts';
import { accountForRest, ifReadable, openSourceFile, tablesAt } from './source-files.ts';

export const conversationFormat: SampleFormat = {
  title: 'Conversations',
  obeys: ['idField', 'textField', 'imageField', 'split', 'photos'],
  namesPhotos: true,
  async claim(paths, flags, context) {
    const claimed: string[] = [];
    for (const path of paths) {
      if ((await withConversations(tablesAt(path, flags, paths), flags, context)).length > 0) claimed.push(path);
    }
    return claimed;
  },
  async read(paths, intake) {
    const { flags, context } = intake;
    const files = await withConversations(
      paths.flatMap((path) => tablesAt(path, flags)),
      flags,
      context,
    );
    const layouts: TableLayout[] = [];
    for (const path of files)
      layouts.push(await layoutOf(await openSourceFile(path, flags, context), flags, { isLenient: true }, context));
    await accountForRest(paths, files, intake, () => readTables(withSplits(layouts), intake));
  },
};

async function withConversations(files: string[], flags: SourceFlags, context: Context): Promise<string[]> {
  const found: string[] = [];
  for (const path of files) {
    const turns = await ifReadable(async () => {
      const { table } = await openSourceFile(path, flags, context);
      return table && turnsOf(await withTurns(table, { roles: new Map() }, context), flags);
    });
    if (turns) found.push(path);
  }
  return found;
}
