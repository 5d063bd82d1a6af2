<!-- @component The menus, in a browser, which has no native ones to put them in. -->
<script lang="ts">
  import Menu, { type MenuAction } from '../shared/Menu.svelte';
  import type { Command } from '../state/commands.svelte.ts';
  import { startsGroup } from './commands.ts';
  import { runCommand, shortcutLabel } from './keys.ts';

  const { commands }: { commands: Command[] } = $props();

  const NAMES = ['File', 'Edit', 'View', 'Go', 'Tools', 'Help'] as const;
  const menus: Menu[] = $state([]);

  function actionsOf(name: Command['menu']): MenuAction[] {
    let section = 0;
    return commands
      .filter(({ menu }) => menu === name)
      .map((command) => ({
        label: command.title,
        group: command.submenu,
        section: startsGroup(command) ? ++section : section,
        keys: shortcutLabel(command.shortcut ?? ''),
        disabled: command.disabled,
        checked: command.checked,
        run: () => runCommand(command),
      }));
  }

  /** While one menu is open, the pointer and the arrows move to the others. */
  function moveTo(place: (open: number) => number): void {
    const open = menus.findIndex((menu) => menu.isShown());
    if (open >= 0 && place(open) !== open) menus.at(place(open) % menus.length)?.open();
  }

  function onkeydowncapture({ key }: KeyboardEvent): void {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    if (by) moveTo((open) => open + by);
  }
</script>

<div class="bar" role="group" aria-label="Menus" {onkeydowncapture}>
  {#each NAMES as name, index (name)}
    <span role="none" onpointerenter={() => moveTo(() => index)}>
      <Menu label="{name} menu" text={name} quiet isInBar actions={actionsOf(name)} bind:this={menus[index]} />
    </span>
  {/each}
</div>

<style>
  .bar {
    display: flex;
    flex: none;
    padding: 2px 8px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  span > :global(button.quiet) {
    color: var(--text);
  }
  span > :global(button.quiet[aria-expanded='true']) {
    background: var(--selected);
  }
</style>
