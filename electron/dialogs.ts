import { writeFileSync } from 'node:fs';
import { dialog, type BrowserWindow } from 'electron';
import { silentContext } from '../core/base/context.ts';
import { writeOutput } from '../core/storage/atomic-output.ts';

/** Asks where to save, and writes there. The dialog itself asks before replacing a file. */
export async function saveAs(
  window: BrowserWindow,
  name: string,
  content: (path: string) => string | Uint8Array,
): Promise<string | undefined> {
  const { filePath } = await dialog.showSaveDialog(window, {
    defaultPath: name,
    properties: ['showOverwriteConfirmation'],
  });
  if (!filePath) return undefined;
  const data = content(filePath);
  await writeOutput({ path: filePath, force: true }, silentContext(), ({ path }) => writeFileSync(path, data));
  return filePath;
}
