import { counted } from '../../core/base/wording.ts';
import { idListText } from '../../core/storage/id-list-text.ts';
import { saveText } from '../state/system.ts';
import { workbench } from '../state/workbench.svelte.ts';

/** Asks where, and writes one id to a line. */
export async function saveIdList(ids: string[], name: string): Promise<void> {
  const file = await saveText(name, idListText(ids));
  if (file) workbench.announce(`Saved ${counted(ids.length, 'id')} to ${file}`);
}
