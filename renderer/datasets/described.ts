// What `inspect` says of the page's item, for the frame around any view.
import { getContext, setContext } from 'svelte';
import type { Description } from '../../core/data/kind.ts';

type Described = () => Description | undefined;

const KEY = Symbol();

export function provideDescription(described: Described): void {
  setContext(KEY, described);
}

export function pageDescription(): Described {
  return getContext<Described | undefined>(KEY) ?? (() => undefined);
}
