// In the inspector, facts that hold a path are listed under "Files and history", and not where a view puts them.
import { hasContext, setContext } from 'svelte';
import { FACT } from '../../core/data/kind.ts';

const KEY = Symbol();

export function foldPaths(): void {
  setContext(KEY, true);
}

export function arePathsFolded(): boolean {
  return hasContext(KEY);
}

export function holdsPath([label, value]: readonly [string, string]): boolean {
  return label !== FACT.problem && /(^|\s)\/\S+\//.test(value);
}
