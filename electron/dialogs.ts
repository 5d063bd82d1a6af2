import { writeFileSync } from 'node:fs';
import { dialog, type BrowserWindow } from 'electron';
import { silentContext } from '../core/base/context.ts';
import { writeOutput } from '../core/storage/atomic-output.ts';

/** The dialog itself asks before replacing a file. */
export async function askWhereToSave(window: BrowserWindow, name: string, title?: string): Promise<string | undefined> {
  const options: Electron.SaveDialogOptions = { title, defaultPath: name, properties: ['showOverwriteConfirmation'] };
  return (await dialog.showSaveDialog(window, options)).filePath || undefined;
}

export async function saveAs(window: BrowserWindow, name: string, text: string): Promise<string | undefined> {
  const filePath = await askWhereToSave(window, name);
  if (!filePath) return undefined;
  await writeOutput({ path: filePath, force: true }, silentContext(), ({ path }) => writeFileSync(path, text));
  return filePath;
}
