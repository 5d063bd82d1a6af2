<!-- @component The picker's list. The path field keeps the focus, and handles the keys. -->
<script lang="ts">
  import { formatBytes } from '../../core/base/wording.ts';
  import type { FolderEntry } from '../../core/workbench/folder-entries.ts';
  import Empty from '../shared/Empty.svelte';
  import Loading from '../shared/Loading.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import EntryIcon from './EntryIcon.svelte';
  import type { Picker } from './picker.svelte.ts';

  const { id, picker, many }: { id: string; picker: Picker; many: boolean } = $props();

  const dates = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium' });
  const { entries, listing, filter, isCurrent } = $derived(picker.view);
  const marked = $derived(new Set(picker.marked));
  let list: HTMLElement;

  $effect(() => {
    const place = picker.active ? entries.indexOf(picker.active) : -1;
    list.children[place]?.scrollIntoView({ block: 'nearest' });
  });

  function whyEmpty(): string {
    const { problem, reading } = listing ?? {};
    if (problem)
      return problem.isMissing ? 'There is no such folder.' : `This folder cannot be read: ${problem.reason}.`;
    if (reading === 'going') return 'Reading the folder…';
    return filter ? `No name here has “${filter}” in it.` : 'This folder is empty.';
  }

  function onclick(entry: FolderEntry, { shiftKey, ctrlKey, metaKey, target }: MouseEvent): void {
    const toggles = ctrlKey || metaKey || (target as Element).closest('.mark');
    // The one that a plain click chose is the first of several.
    if ((ctrlKey || metaKey) && marked.size === 0 && picker.active && picker.active !== entry)
      picker.point(picker.active, 'toggle');
    picker.point(entry, shiftKey ? 'extend' : toggles ? 'toggle' : undefined);
  }
</script>

<div class="entries">
  <ul
    {id}
    role="listbox"
    aria-label="Files"
    aria-multiselectable={many}
    tabindex="-1"
    hidden={entries.length === 0}
    bind:this={list}
    onmousedown={(event) => event.preventDefault()}
  >
    {#each entries as entry, index (entry.name)}
      {const { name, kind, note, bytes, modified } = $derived(entry)}
      <!-- svelte-ignore a11y_click_events_have_key_events (the path field handles the keys) -->
      <li
        id="{id}-{index}"
        class={['row', { active: entry === picker.active, muted: !picker.canStopAt(entry) }]}
        role="option"
        aria-selected={marked.size > 0 ? marked.has(name) : entry === picker.active}
        aria-disabled={!picker.canStopAt(entry)}
        onclick={(event) => onclick(entry, event)}
        ondblclick={({ target }) => (target as Element).closest('.mark') || picker.open(entry)}
      >
        {#if many}
          <span class={{ mark: picker.canChoose(entry), box: true, ticked: marked.has(name) }} aria-hidden="true"
          ></span>
        {/if}
        <EntryIcon {kind} />
        <span class={note ? 'name' : 'grow'}><MiddleClip text={name} /></span>
        {#if note}
          <span class="grow clip small number" title={note}>{note}</span>
        {:else}
          <span class="muted small number size">{bytes === undefined ? '' : formatBytes(bytes)}</span>
          <span class="muted small number date">{modified === undefined ? '' : dates.format(modified)}</span>
        {/if}
      </li>
    {/each}
  </ul>
  {#if entries.length === 0}
    {#if isCurrent}<Empty message={whyEmpty()} />{:else}<Loading />{/if}
  {/if}
</div>

<style>
  .entries {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  ul {
    flex: 1;
    padding: 4px;
    overflow: auto;
    outline: none;
    user-select: none;
  }
  li {
    height: 24px;
    padding: 0 8px;
    border-radius: var(--radius);
    scroll-margin: 4px;
  }
  li[aria-disabled='false'] {
    cursor: pointer;
  }
  li[aria-disabled='false']:hover {
    background: var(--hover);
  }
  ul > li[aria-disabled][aria-selected='true'] {
    background: var(--selected);
  }
  .active {
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  .name {
    max-width: 50%;
  }
  .size {
    width: 64px;
  }
  .date {
    min-width: 88px;
  }
  .box {
    display: grid;
    flex: none;
    place-content: center;
    width: 24px;
    height: 24px;
    margin: 0 -4px 0 -6px;
  }
  .mark::before {
    width: 12px;
    height: 12px;
    border: 1px solid var(--control);
    border-radius: 3px;
    color: var(--on-accent);
    font: 600 10px/12px var(--sans);
    text-align: center;
    content: '';
  }
  .ticked::before {
    border-color: var(--accent);
    background: var(--accent);
    content: '✓';
  }
</style>
