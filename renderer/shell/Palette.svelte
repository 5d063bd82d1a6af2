<script lang="ts">
  import Dialog from '../shared/Dialog.svelte';
  import type { Command } from '../state/commands.svelte.ts';
  import { runCommand, shortcutLabel } from './keys.ts';

  const { commands, onclose }: { commands: Command[]; onclose(): void } = $props();

  const id = $props.id();
  let typed = $state('');
  let active = $state(0);
  const matches = $derived.by(() => {
    const words = typed.toLowerCase().split(' ');
    return commands.filter(({ title }) => words.every((word) => title.toLowerCase().includes(word)));
  });

  function choose(command: Command | undefined): void {
    if (!command || command.disabled) return;
    runCommand(command);
    onclose();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Enter') choose(matches[active]);
    else if (event.key === 'ArrowDown') active = Math.min(matches.length - 1, active + 1);
    else if (event.key === 'ArrowUp') active = Math.max(0, active - 1);
    else return;
    event.preventDefault();
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }
</script>

<Dialog label="Command palette" {onclose}>
  <input
    role="combobox"
    aria-label="Command"
    aria-expanded="true"
    aria-controls={id}
    aria-activedescendant="{id}-{active}"
    placeholder="Type a command or a dataset's name"
    bind:value={typed}
    oninput={() => (active = 0)}
    {onkeydown}
  />
  <ul {id} role="listbox" aria-label="Commands">
    {#each matches as command, index (command.id)}
      <!-- svelte-ignore a11y_click_events_have_key_events (the text field handles the keys) -->
      <li
        id="{id}-{index}"
        class={['row', { muted: command.disabled }]}
        role="option"
        aria-selected={index === active}
        aria-disabled={Boolean(command.disabled)}
        onclick={() => choose(command)}
        onpointermove={() => (active = index)}
      >
        <span class="clip grow">{command.title}</span>
        <span class="muted small">{command.disabled ?? shortcutLabel(command.shortcut ?? '')}</span>
      </li>
    {/each}
  </ul>
  {#if matches.length === 0}<p class="muted">No command matches.</p>{/if}
</Dialog>

<style>
  ul {
    max-height: 336px;
    overflow: auto;
  }
  li {
    height: var(--control-height);
    padding: 0 8px;
    border-radius: var(--radius);
    cursor: pointer;
  }
  li[aria-selected='true'] {
    background: var(--selected);
  }
</style>
