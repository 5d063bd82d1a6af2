<!-- @component The keys that work now, with those of the view in sight. -->
<script lang="ts">
  import Dialog from '../shared/Dialog.svelte';
  import type { Command } from '../state/commands.svelte.ts';
  import { shortcutLabel } from './keys.ts';

  const { commands, onclose }: { commands: Command[]; onclose(): void } = $props();

  const rows = $derived([
    ...commands.flatMap(({ title, shortcut, release }) =>
      shortcut ? [[title.replace('…', ''), `${release ? 'hold ' : ''}${shortcutLabel(shortcut)}`]] : [],
    ),
    ['Move in a grid or list', 'Arrows, Home, End'],
    ['Close the top layer', 'Escape'],
  ]);
</script>

<Dialog label="Keyboard shortcuts" width={720} {onclose}>
  <div class="row">
    <h2 class="grow">Keyboard shortcuts</h2>
    <button onclick={onclose}>Close</button>
  </div>
  <dl>
    {#each rows as [title, keys], index (index)}
      <div class="row">
        <dt class="clip grow">{title}</dt>
        <dd><kbd>{keys}</kbd></dd>
      </div>
    {/each}
  </dl>
</Dialog>

<style>
  dl {
    columns: 2;
    column-gap: 32px;
  }
  dl div {
    height: var(--control-height);
    break-inside: avoid;
  }
  kbd {
    padding: 2px 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
    font: var(--font-table);
  }
</style>
