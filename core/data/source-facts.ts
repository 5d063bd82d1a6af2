import { someOf } from '../base/wording.ts';
import type { LinkTarget } from '../storage/links.ts';
import { resolveProvenance } from '../storage/provenance.ts';

/** What an output was made from, and whether that is still the same. */
export function sourceStatesOf(folder: string): LinkTarget[] {
  const provenance = resolveProvenance(folder);
  return provenance?.sources.map((source) => provenance.links.follow(source)) ?? [];
}

/** What `inspect` says of the sources that are no longer as they were. */
export function sourceFacts(targets: LinkTarget[]): [string, string][] {
  const lists: [string, string[]][] = [
    ['Changed source', targets.filter(({ state }) => state === 'changed').map(({ path }) => path)],
    ['Missing source', targets.filter(({ state }) => state === 'missing').map(({ path }) => path)],
    ['Differing copy', targets.flatMap(({ changedBeside }) => changedBeside ?? [])],
  ];
  return lists.filter(([, paths]) => paths.length > 0).map(([label, paths]) => [label, someOf(paths, 3)]);
}
