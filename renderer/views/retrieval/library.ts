import type { ImageSource } from '../../../core/browsing/image-cards.ts';
import { navigation } from '../../state/navigation.svelte.ts';
import { workbench } from '../../state/workbench.svelte.ts';
import { imageSourceOf } from '../images/image-source.ts';

export function libraryImages(): ImageSource[] {
  return workbench.itemsOf('image-db').map(imageSourceOf);
}

export function isInLibrary(path: string): boolean {
  return workbench.library.some((item) => item.path === path);
}

/** Opens a database on these vectors' records, where they can be tagged, left out or saved as a subset. */
export function showInDatabase(home: string, label: string, ids: readonly string[]): void {
  const holdsImages = workbench.itemsOf('image-db').some(({ path }) => path === home);
  navigation.openRecords(home, {
    label,
    ids: [...new Set(ids.map((id) => (holdsImages ? id.replace(/#\d+$/, '') : id)))],
  });
}
