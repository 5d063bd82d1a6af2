// From what a vector stands for to its record, which can be tagged, left out or saved in a subset.
import { splitRegionId } from '../../../core/data/images/region-id.ts';
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { navigation } from '../../state/navigation.svelte.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** The DB that holds a subject, if that is in the catalog. */
export function homeOf(subject: Subject | undefined): CatalogItem | undefined {
  return workbench.item(subject?.textDb ?? subject?.imageDb ?? '');
}

export function showInHome({ path, kind }: CatalogItem, label: string, ids: readonly string[]): void {
  const keys = kind === 'image-db' ? ids.map((id) => splitRegionId(id).key) : ids;
  navigation.openRecords(path, { label, ids: [...new Set(keys)] });
}
