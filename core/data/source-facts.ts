import { someOf } from '../base/wording.ts';
import type { LinkTarget } from '../storage/links.ts';

/** What `inspect` says of the sources that are no longer as they were. */
export function sourceFacts(targets: LinkTarget[]): [string, string][] {
  const lists: [string, string[]][] = [
    ['Changed since', targets.filter(({ state }) => state === 'changed').map(({ path }) => path)],
    ['Gone since', targets.filter(({ state }) => state === 'missing').map(({ path }) => path)],
    ['Differing copy', targets.flatMap(({ changedBeside }) => changedBeside ?? [])],
  ];
  return lists.filter(([, paths]) => paths.length > 0).map(([label, paths]) => [label, someOf(paths, 3)]);
}
