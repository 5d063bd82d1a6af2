import { workbench } from '../../state/workbench.svelte.ts';

/** As the catalog calls it, or else by its file. */
export function nameOf(path: string): string {
  const { name = path.split('/').at(-1) ?? path, variant } = workbench.item(path) ?? {};
  return variant ? `${name} (${variant})` : name;
}
