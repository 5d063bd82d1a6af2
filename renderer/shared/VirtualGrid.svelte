<!-- @component A grid, or with no `cellWidth` a list, that draws only the cells in sight. It is one tab stop. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    count: number;
    /** The narrowest that a column may be. */
    cellWidth?: number;
    cellHeight: number;
    selected?: number;
    onselect(index: number | undefined): void;
    /** Told the first and last index that are drawn. */
    onrange?(first: number, last: number): void;
    cell: Snippet<[number]>;
  }
  const { label, count, cellWidth, cellHeight, selected, onselect, onrange, cell }: Props = $props();

  const SPARE_ROWS = 2;
  /** Chromium lays out nothing much taller. A longer list scrolls faster than its scrollbar. */
  const TALLEST_PX = 16_000_000;

  const id = $props.id();
  let viewport: HTMLElement;
  let width = $state(0);
  let height = $state(0);
  let scrollTop = $state(0);

  const columns = $derived(cellWidth ? Math.max(1, Math.floor(width / cellWidth)) : 1);
  const fullHeight = $derived(Math.ceil(count / columns) * cellHeight);
  const speed = $derived(fullHeight > TALLEST_PX ? (fullHeight - height) / (TALLEST_PX - height) : 1);
  const top = $derived(scrollTop * speed);
  const firstRow = $derived(Math.max(0, Math.floor(top / cellHeight) - SPARE_ROWS));
  const first = $derived(firstRow * columns);
  const last = $derived(Math.min(count, (Math.ceil((top + height) / cellHeight) + SPARE_ROWS) * columns) - 1);
  const indexes = $derived(Array.from({ length: Math.max(0, last - first + 1) }, (_, offset) => first + offset));

  $effect(() => onrange?.(first, last));

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape') return onselect(undefined);
    const page = Math.max(1, Math.floor(height / cellHeight)) * columns;
    const steps: Record<string, number | undefined> = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: -columns,
      ArrowDown: columns,
      PageUp: -page,
      PageDown: page,
      Home: -count,
      End: count,
    };
    const step = steps[event.key];
    if (step === undefined || count === 0) return;
    event.preventDefault();
    const from = selected ?? (event.key === 'End' ? 0 : -step);
    const index = Math.max(0, Math.min(count - 1, from + step));
    const rowTop = Math.floor(index / columns) * cellHeight;
    viewport.scrollTop = Math.max(rowTop + cellHeight - height, Math.min(top, rowTop)) / speed;
    onselect(index);
  }
</script>

<div
  class="viewport"
  role="listbox"
  tabindex="0"
  aria-label={label}
  aria-activedescendant={selected !== undefined && indexes.includes(selected) ? `${id}-${selected}` : undefined}
  bind:this={viewport}
  bind:clientWidth={width}
  bind:clientHeight={height}
  onscroll={() => (scrollTop = viewport.scrollTop)}
  {onkeydown}
>
  <div class="extent" style:height="{Math.min(fullHeight, TALLEST_PX)}px">
    <div
      class="cells"
      style:grid-template-columns="repeat({columns}, minmax(0, 1fr))"
      style:grid-auto-rows="{cellHeight}px"
      style:translate="0 {firstRow * cellHeight - top + scrollTop}px"
    >
      {#each indexes as index (index)}
        <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list handles the keys) -->
        <div
          id="{id}-{index}"
          role="option"
          aria-selected={index === selected}
          aria-posinset={index + 1}
          aria-setsize={count}
          onclick={() => onselect(index)}
        >
          {@render cell(index)}
        </div>
      {/each}
    </div>
  </div>
</div>

<style>
  .viewport {
    flex: 1;
    min-height: 0;
    overflow: hidden auto;
    overflow-anchor: none;
    outline-offset: -2px;
  }
  .extent {
    overflow: clip;
  }
  .cells {
    display: grid;
  }
  [role='option'] {
    overflow: hidden;
    cursor: pointer;
  }
  [role='option']:hover {
    background: var(--hover);
  }
  [role='option'][aria-selected='true'] {
    background: var(--selected);
  }
</style>
