<script lang="ts">
  import { tick } from 'svelte';
  import Dialog from '../shared/Dialog.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import { query } from '../state/bridge.ts';
  import type { Command } from '../state/commands.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { runCommand, shortcutLabel } from './keys.ts';
  import { focusPage } from './panes.ts';

  const { commands, onclose }: { commands: Command[]; onclose(): void } = $props();

  const id = $props.id();
  let typed = $state('');
  let active = $state(0);
  const text = $derived(typed.trim());
  const named = $derived.by(() => {
    const phrase = text.toLowerCase();
    const rank = ({ title, disabled }: Command): number =>
      (disabled ? 2 : 0) + (title.toLowerCase().includes(phrase) ? 0 : 1);
    return commands
      .filter(({ id }) => !id.startsWith('recent:'))
      .filter(({ title }) => phrase.split(' ').every((word) => title.toLowerCase().includes(word)))
      .sort((a, b) => rank(a) - rank(b));
  });
  /** Every DB is opened for this, so it waits for what looks like a key. */
  const keys = new Loader((signal) => {
    if (!text || (named.length > 0 && !/\d/.test(text))) return undefined;
    const [images, texts] = ['image-db', 'text-db'].map((kind) => workbench.itemsOf(kind).map(({ path }) => path));
    return query('lookup find keys', { images, texts, text }, signal);
  });
  const matches = $derived<Command[]>([
    ...named,
    ...(keys.loading ? [] : (keys.value ?? [])).map(({ path, key }) => ({
      id: `key:${path}:${key}`,
      title: `${key} in ${workbench.item(path)?.name}`,
      run: () => navigation.openDataset(path, key),
    })),
  ]);

  async function choose(command: Command | undefined): Promise<void> {
    if (!command || command.disabled) return;
    onclose();
    // The palette gives the focus back first, so that a command can move it.
    await tick();
    const { visit } = navigation;
    runCommand(command);
    await tick();
    if (navigation.visit !== visit) await focusPage();
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Enter') void choose(matches[active]);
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
    placeholder="Type a command, a dataset's name or a key"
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
  {#if matches.length === 0}<p class="muted">
      {keys.loading ? 'Looking for that key…' : 'No command, dataset or key matches.'}
    </p>{/if}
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
