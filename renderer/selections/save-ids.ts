import { counted } from '../../core/base/wording.ts';
import { call } from '../state/bridge.ts';
import { workbench } from '../state/workbench.svelte.ts';

/** Asks where, and writes one id to a line. */
export async function saveIdList(ids: string[], name: string): Promise<void> {
  const file = await call('desktop.saveIds', { ids, name });
  if (file) workbench.announce(`Saved ${counted(ids.length, 'id')} to ${file}`);
}
