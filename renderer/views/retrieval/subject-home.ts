// From what a vector stands for to its record, which can be tagged, left out or saved in a subset.
import { splitRegionId } from '../../../core/data/images/region-id.ts';
import type { Subject } from '../../../core/tools/browsing/subjects.ts';
import type { CatalogItem } from '../../../core/workbench/model.ts';
import { workbench } from '../../state/workbench.svelte.ts';

/** The DB that holds a subject, if that is in the catalog. */
export function homeOf(subject: Subject | undefined): CatalogItem | undefined {
  return workbench.item(subject?.textDb ?? subject?.imageDb ?? '');
}

/** A region's record is its image. */
export function recordIn(home: CatalogItem | undefined, id: string): string {
  return home?.kind === 'image-db' ? splitRegionId(id).key : id;
}
