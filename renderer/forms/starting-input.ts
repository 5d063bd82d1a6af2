// What a fresh form takes over from the catalog, and from the views that the user has just left.
import { familyOf } from '../../core/workbench/family.ts';
import type { CatalogItem } from '../../core/workbench/model.ts';
import { attachmentsOf } from '../../core/workbench/owners.ts';
import { setting } from '../state/settings.ts';
import { workbench } from '../state/workbench.svelte.ts';
import type { Input } from './form-values.ts';

/** The item that a field's value, or the first of its values, names. */
export function itemAt(value: unknown): CatalogItem | undefined {
  return workbench.item(String([value].flat()[0]));
}

export function newestOf(dataset: CatalogItem | undefined, kind: string): CatalogItem | undefined {
  return dataset && attachmentsOf(dataset, workbench.items).findLast((item) => item.kind === kind);
}

/** The state in which an item's view was left. */
export function tunedIn<State>(item: CatalogItem | undefined): Partial<State> {
  return (item && setting<State>(`view:${item.path}`)) ?? {};
}

/** With the filter of the dataset that `field` holds. */
export function withFilter(input: Input, field: string): Input {
  const dataset = [input[field]]
    .flat()
    .map(itemAt)
    .find((item) => item?.kind === 'dataset');
  return { ...input, where: 'where' in input ? input.where : dataset && workbench.scopeOf(dataset)?.where };
}

/** With all that belongs to the one item in `paths`. */
export function withFamily(input: Input, operation: string): Input {
  const item = [input.paths].flat().length === 1 ? itemAt(input.paths) : undefined;
  if (!item || item.kind === 'package') return input;
  const accepts = workbench.spec(operation)?.fields.find(({ name }) => name === 'paths')?.accepts ?? [];
  const family = familyOf(item, workbench.items).filter(
    ({ kind, path }) => accepts.includes(kind) && !workbench.missing.includes(path),
  );
  return { ...input, paths: [...new Set([...family.map(({ path }) => path), item.path])] };
}
