import { untrack } from 'svelte';
import { SvelteSet } from 'svelte/reactivity';
import type { MenuEntry } from '../../electron/menu.ts';

export interface Command {
  id: string;
  title: string;
  /** Without one, the command is only in the palette. */
  menu?: MenuEntry['menu'];
  submenu?: string;
  /** For one of several choices: whether it is the chosen one. */
  checked?: boolean;
  /** Such as `Mod+Shift+O` or `S`. Mod is Cmd on macOS and Ctrl elsewhere. A single key never acts in a text field. */
  shortcut?: string;
  /** Why it cannot run now. */
  disabled?: string;
  run(): unknown;
  /** For a key that acts while it is held: called when it is let go. */
  release?(): void;
}

const sources = new SvelteSet<() => Command[]>();

/** Offers commands for as long as the calling component is shown. `list` may read state. */
export function offerCommands(list: () => Command[]): void {
  $effect(() => {
    untrack(() => sources.add(list));
    return () => sources.delete(list);
  });
}

/** The newest comes first, and wins where two share an id. */
export function offeredCommands(): Command[] {
  return [...sources]
    .reverse()
    .flatMap((list) => list())
    .filter(({ id }, index, all) => all.findIndex((other) => other.id === id) === index);
}
