<!-- @component The folders that are one click away in the picker. -->
<script lang="ts">
  import type { Places } from '../state/picking.svelte.ts';
  import EntryIcon from './EntryIcon.svelte';
  import { nameOf } from './typed-path.ts';

  interface Props extends Places {
    recent: string[];
    current?: string;
    ongo(folder: string): void;
  }
  const { home, working, recent, current, ongo }: Props = $props();

  const others = $derived(recent.filter((folder) => folder !== home && folder !== working));
</script>

{#snippet place(folder: string, label: string, kind: 'home' | 'working' | 'folder')}
  <button class="plain row" title={folder} aria-current={folder === current} onclick={() => ongo(folder)}>
    <EntryIcon {kind} /><span class="clip">{label}</span>
  </button>
{/snippet}

<div role="group" aria-label="Places">
  {@render place(home, 'Home', 'home')}
  {#if working !== home}{@render place(working, 'Working folder', 'working')}{/if}
  {#if others.length > 0}<h3>Recent</h3>{/if}
  {#each others as folder (folder)}{@render place(folder, nameOf(folder), 'folder')}{/each}
</div>

<style>
  div {
    flex: none;
    width: 160px;
    padding: 4px;
    overflow: auto;
    border-right: 1px solid var(--line);
    background: var(--panel);
  }
  h3 {
    padding: 12px 8px 4px;
  }
  div > button {
    width: 100%;
    height: var(--control-height);
    padding: 0 8px;
  }
  div > button:hover {
    background: var(--hover);
  }
  div > button[aria-current='true'] {
    background: var(--selected);
  }
</style>
