<!-- @component Picks files and folders on the server. One field takes a path, and filters the folder as it is typed. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount } from '../../core/base/wording.ts';
  import Confirm from '../shared/Confirm.svelte';
  import Dialog from '../shared/Dialog.svelte';
  import { link } from '../state/link.svelte.ts';
  import type { Places, ServerPickRequest } from '../state/picking.svelte.ts';
  import EntryList from './EntryList.svelte';
  import { Picker } from './picker.svelte.ts';
  import PlaceList from './PlaceList.svelte';
  import { afterTyping, nameOf, parentOf, pastedPath, trailTo } from './typed-path.ts';

  interface Props {
    request: ServerPickRequest;
    places: Places;
    onend(paths: string[]): void;
  }
  const { request, places, onend }: Props = $props();

  const PAGE_ROWS = 12;
  const id = $props.id();
  const picker = untrack(() => new Picker(request, places, onend));
  const { view } = picker;
  const { pick, title, note, within, many = false } = $derived(request);
  let field: HTMLInputElement;
  /** The name of a new folder, while it is asked for. */
  let folderName = $state<string>();

  /** It stays while the next folder loads. */
  let shownFolder = $state<string>();
  $effect(() => void (shownFolder = view.listing?.folder ?? untrack(() => shownFolder)));
  const trail = $derived.by(() => {
    const whole = shownFolder ? trailTo(shownFolder) : [];
    return whole.slice(Math.max(0, whole.indexOf(within ?? '/')));
  });

  const summary = $derived.by(() => {
    const { listing, entries, isWhole, filter } = view;
    if (!listing || listing.problem || entries.length === 0) return '';
    if (isWhole) return counted(entries.length, filter ? 'match' : 'item', filter ? 'matches' : 'items');
    const more = { done: '', going: ' so far', cut: ' or more' }[listing.reading];
    return `${formatCount(entries.length)} of ${formatCount(listing.total)}${more}. Type to find the others.`;
  });

  function go(folder: string): void {
    picker.goTo(folder);
    field.focus();
  }

  function onkeydown(event: KeyboardEvent): void {
    const { key, shiftKey, altKey, ctrlKey, metaKey } = event;
    const by = { ArrowDown: 1, ArrowUp: -1, PageDown: PAGE_ROWS, PageUp: -PAGE_ROWS }[key];
    if (event.isComposing) return;
    if (key === 'ArrowUp' && (altKey || metaKey)) picker.goUp();
    else if (by) picker.step(by, shiftKey);
    else if (key === 'Enter') void picker.enter(ctrlKey || metaKey);
    else if (key === 'Tab' && !shiftKey && picker.canComplete) void picker.complete();
    else return;
    event.preventDefault();
  }

  function onpaste(event: ClipboardEvent): void {
    const path = pastedPath(event.clipboardData?.getData('text/plain') ?? '');
    if (!path) return;
    event.preventDefault();
    picker.type(path);
  }

  function stopNaming(): void {
    [folderName, picker.complaint] = [undefined, undefined];
    field.focus();
  }

  async function makeFolder(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (await picker.makeFolder(folderName ?? '')) stopNaming();
  }

  /** After the dialog has opened, which gives the focus to its first field. The ending is left out, as it mostly stays. */
  function startAt(input: HTMLInputElement): void {
    queueMicrotask(() => {
      input.focus();
      input.setSelectionRange(0, input.value.replace(/(?<=.)\.\w+$/, '').length);
    });
  }
</script>

<Dialog label={title} width={760} isTall onclose={() => onend([])}>
  <div class="row">
    <h2 class="grow clip">{title}</h2>
    <span class="muted small">on {link.host}</span>
  </div>
  {#if note}<p class="muted">{note}</p>{/if}
  <input
    class="path"
    role="combobox"
    aria-label="Path"
    aria-expanded={view.entries.length > 0}
    aria-controls={id}
    aria-activedescendant={picker.active && `${id}-${view.entries.indexOf(picker.active)}`}
    placeholder="Type or paste a path"
    spellcheck="false"
    autocomplete="off"
    autocapitalize="off"
    bind:this={field}
    bind:value={() => view.text, (typed) => picker.type(afterTyping(view.text, typed))}
    {onkeydown}
    {onpaste}
    {@attach (input) => queueMicrotask(() => input.setSelectionRange(input.value.length, input.value.length))}
  />
  <div class="browser">
    {#if !within}<PlaceList {...places} recent={picker.recent} current={view.listing?.folder} ongo={go} />{/if}
    <div class="grow folder">
      <div class="row bar">
        {#if folderName === undefined}
          <div class="grow trail" role="group" aria-label="Folders above">
            <div class="row">
              {#each trail as folder, index (folder)}
                {#if index > 0}<span class="muted" aria-hidden="true">›</span>{/if}
                <button class="quiet" aria-current={folder === shownFolder} onclick={() => go(folder)}>
                  {nameOf(folder)}
                </button>
              {/each}
            </div>
          </div>
          {#if !within && pick !== 'file'}
            <button
              class="quiet"
              disabled={!view.listing || view.listing.problem !== undefined}
              onclick={() => (folderName = view.entries.length > 0 ? '' : view.filter)}
            >
              New folder…
            </button>
          {/if}
        {:else}
          <form class="row grow" onsubmit={makeFolder}>
            <input
              class="grow"
              aria-label="Name of the new folder"
              placeholder="Name of the new folder"
              spellcheck="false"
              bind:value={folderName}
              onkeydown={(event) => event.key === 'Escape' && (event.preventDefault(), stopNaming())}
              {@attach startAt}
            />
            <button class="quiet" disabled={!folderName.trim()}>Create</button>
            <button class="quiet" type="button" onclick={stopNaming}>Never mind</button>
          </form>
        {/if}
      </div>
      {#key shownFolder}<EntryList {id} {picker} {many} />{/key}
      <div class="row small status">
        <span class="grow clip muted" role="status">{summary}</span>
        {#if picker.marked.length > 0}
          <button class="quiet" onclick={() => (picker.marked = [])}>Select none</button>
        {/if}
        {#if many && view.isWhole && picker.choosable.length > 1}
          <button class="quiet" onclick={() => picker.markAll()}>Select all</button>
        {/if}
        <label class="row muted"><input type="checkbox" bind:checked={view.hidden} />Hidden files</label>
      </div>
    </div>
  </div>
  {#if picker.complaint}<p class="complaint" role="alert">{picker.complaint}</p>{/if}
  <div class="row foot">
    {#if pick === 'new-file'}
      <label class="row grow">
        Name
        <input
          class="grow"
          spellcheck="false"
          bind:value={() => picker.name, (name) => picker.rename(name)}
          onkeydown={(event) => event.key === 'Enter' && (event.preventDefault(), picker.enter(true))}
          {@attach startAt}
        />
      </label>
    {:else}
      <span class="grow clip muted small">Type to filter · Tab completes · Enter opens</span>
    {/if}
    <button onclick={() => onend([])}>Cancel</button>
    <button class="primary clip" disabled={!picker.action.run} onclick={() => picker.enter(true)}>
      {picker.action.label}
    </button>
  </div>
</Dialog>
{#if picker.toReplace}
  {const path = $derived(picker.toReplace)}
  <Confirm
    title="Replace {nameOf(path)}?"
    action="Replace"
    onconfirm={() => picker.replace(path)}
    onclose={() => (picker.toReplace = undefined)}
  >
    A file of this name is in {parentOf(path)} already. What it holds will be lost.
  </Confirm>
{/if}

<style>
  .path {
    flex: none;
    font: 12px/16px var(--mono);
  }
  .browser {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .folder {
    display: flex;
    flex-direction: column;
  }
  .bar {
    flex: none;
    height: var(--toolbar-height);
    padding: 0 4px;
    border-bottom: 1px solid var(--line);
  }
  /* A long trail loses its start, not its end. */
  .trail {
    display: flex;
    justify-content: end;
    overflow: clip;
  }
  .trail > div {
    flex: 1 0 auto;
    gap: 0;
  }
  .trail button {
    padding: 0 6px;
    color: var(--muted);
  }
  .trail [aria-current='true'] {
    color: var(--text);
    font-weight: 600;
  }
  form {
    gap: 4px;
  }
  .status {
    flex: none;
    height: var(--control-height);
    padding: 0 12px;
    border-top: 1px solid var(--line);
  }
  .status label {
    gap: 4px;
  }
  .complaint {
    color: var(--danger);
    overflow-wrap: anywhere;
  }
  .foot {
    margin-top: 4px;
  }
  .primary {
    min-width: 96px;
    max-width: 280px;
  }
</style>
