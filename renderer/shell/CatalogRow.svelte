<!-- @component One line of the catalog: its name, its count or what is wrong with it, and its menu. -->
<script lang="ts">
  import { tick } from 'svelte';
  import { amountOf, type Row } from '../../core/workbench/listing.ts';
  import { isUnread } from '../../core/workbench/model.ts';
  import Menu from '../shared/Menu.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { catalogActions, rename, startRenaming } from '../state/catalog-actions.ts';
  import { layers } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { readingOf } from '../views/sources/read-source.ts';
  import KindIcon from './KindIcon.svelte';

  interface Props {
    row: Row;
    isAttached: boolean;
    isCurrent: boolean;
    /** The one row at which the Tab key stops. */
    isTabStop: boolean;
    /** Undefined if nothing is under it. */
    isOpen?: boolean;
    onfold(): void;
    onfocus(): void;
  }
  const { row, isAttached, isCurrent, isTabStop, isOpen, onfold, onfocus }: Props = $props();

  const { item, label } = $derived(row);
  const fault = $derived.by(() => {
    if (workbench.missing.includes(item.path)) return 'Missing';
    if (workbench.stale.includes(item.path)) return 'Stale';
    return isUnread(item) && readingOf(item)?.error ? 'Unread' : undefined;
  });
  /** A file's ending is not cut in two. */
  const tail = $derived(Math.max(6, /\.\w{1,8}$/.exec(label)?.[0].length ?? 0));
  let menu = $state<Menu>();
  let button = $state<HTMLElement>();

  function oncontextmenu(event: MouseEvent): void {
    if (layers.renaming === item.path) return;
    event.preventDefault();
    button?.focus();
    // Letting go of the button would close a menu that is open already.
    if (event.buttons) addEventListener('pointerup', () => setTimeout(() => menu?.open()), { once: true });
    else menu?.open();
  }

  function finish(name: string): void {
    if (layers.renaming !== item.path) return;
    layers.renaming = undefined;
    if (name !== label) rename(item, name);
  }

  function onkeydown({ key, currentTarget }: KeyboardEvent & { currentTarget: HTMLInputElement }): void {
    if (key !== 'Enter' && key !== 'Escape') return;
    finish(key === 'Enter' ? currentTarget.value : label);
    void tick().then(() => button?.focus());
  }
</script>

<li class={['row', { attached: isAttached, current: isCurrent, dataset: item.kind === 'dataset' }]} {oncontextmenu}>
  {#if isOpen !== undefined}
    <button class="plain fold" tabindex="-1" aria-label="{isOpen ? 'Fold' : 'Unfold'} {label}" onclick={onfold}>
      <svg viewBox="0 0 16 16" aria-hidden="true"><path d={isOpen ? 'M4 6l4 4l4-4' : 'M6 4l4 4l-4 4'} /></svg>
    </button>
  {/if}
  {#if layers.renaming === item.path}
    <input
      class="grow"
      aria-label="Name"
      maxlength="120"
      value={label}
      {onkeydown}
      onblur={({ currentTarget }) => finish(currentTarget.value)}
      {@attach (input) => void tick().then(() => (input.focus(), input.select()))}
    />
  {:else}
    <button
      class="plain row grow item"
      title={item.path}
      data-path={item.path}
      tabindex={isTabStop ? 0 : -1}
      aria-current={isCurrent ? 'page' : undefined}
      aria-expanded={isOpen}
      bind:this={button}
      onclick={() => navigation.openDataset(item.path)}
      ondblclick={() => startRenaming(item.path)}
      {onfocus}
    >
      <KindIcon kind={item.kind} />
      <span class="grow words">
        <span class="name"><MiddleClip text={label} {tail} /></span>
        {#if !fault}<span class="muted amount">{amountOf(item)}</span>{/if}
      </span>
      {#if fault}<span class="amount fault">! {fault}</span>{/if}
    </button>
    <span class="menu">
      <Menu label="Actions for {label}" text="⋯" quiet actions={catalogActions(item)} bind:this={menu} />
    </span>
  {/if}
</li>

<style>
  li {
    position: relative;
    gap: 0;
    height: 26px;
    padding-left: 18px;
    border-radius: var(--radius);
  }
  .attached {
    height: 24px;
    padding-left: 30px;
    font: var(--font-table);
  }
  li:hover {
    background: var(--hover);
  }
  li.current {
    background: var(--selected);
  }
  .fold {
    display: grid;
    place-content: center;
    width: 24px;
    height: 24px;
    margin-left: -24px;
    padding-left: 6px;
  }
  .fold svg {
    width: 12px;
    fill: none;
    stroke: var(--muted);
    stroke-width: 2;
  }
  .item {
    flex: 1;
    gap: 6px;
    height: 100%;
    padding: 0 6px 0 2px;
  }
  .dataset .name {
    font-weight: 600;
  }
  /* Where both do not fit, the count wraps out of sight and leaves the name whole. */
  .words {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    column-gap: 6px;
    height: 20px;
    overflow: hidden;
    line-height: 20px;
    /* So that the row's own tooltip, its path, is the one that shows. */
    pointer-events: none;
  }
  .name {
    min-width: 0;
  }
  .amount {
    font: var(--font-badge);
    white-space: nowrap;
  }
  .fault {
    color: var(--warn);
  }
  input {
    height: 24px;
  }
  li:not(:hover, :has(:focus-visible, .menu :focus, :popover-open)) .menu {
    display: none;
  }
  .menu {
    display: flex;
    font: var(--font-body);
  }
</style>
