<!-- @component A grid, or with no `cellWidth` a list, that draws only the cells in sight. It is one tab stop. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { on } from 'svelte/events';
  import { inTurn, withSelection } from '../state/in-turn.ts';

  interface Props {
    label: string;
    count: number;
    /** The narrowest that a column may be. */
    cellWidth?: number;
    cellHeight: number;
    selected?: number;
    /** Pixels from the top. */
    scrolled?: number;
    /** What is drawn is about to be replaced. */
    busy?: boolean;
    /** `isMarking` if `onmark` was told of the same click or key. */
    onselect(index: number | undefined, isMarking?: boolean): void;
    /** With this, several cells can be marked besides the selected one. */
    isMarked?(index: number): boolean;
    /** `from` is the cell that was selected before. Later clicks and keys wait for a promise. */
    onmark?(from: number, to: number, how: 'toggle' | 'extend'): void | Promise<void>;
    onopen?(): void;
    /** The cursor alone does not count as selected. */
    marksOnly?: boolean;
    /** Told the first and last index that are drawn. */
    onrange?(first: number, last: number): void;
    cell: Snippet<[number]>;
  }
  let {
    label,
    count,
    cellWidth,
    cellHeight,
    selected,
    scrolled = $bindable(0),
    busy = false,
    onselect,
    isMarked,
    onmark,
    onopen,
    marksOnly = false,
    onrange,
    cell,
  }: Props = $props();

  const SPARE_ROWS = 2;
  /** Chromium lays out nothing much taller. A longer list scrolls faster than its scrollbar. */
  const TALLEST_PX = 16_000_000;

  const id = $props.id();
  let viewport: HTMLElement;
  let width = $state(0);
  let height = $state(0);

  const columns = $derived(cellWidth ? Math.max(1, Math.floor(width / cellWidth)) : 1);
  const fullHeight = $derived(Math.ceil(count / columns) * cellHeight);
  const speed = $derived(fullHeight > TALLEST_PX ? (fullHeight - height) / (TALLEST_PX - height) : 1);
  const scrollTop = $derived(Math.min(scrolled, Math.max(0, fullHeight - height)));
  const top = $derived(scrollTop * speed);
  const firstRow = $derived(Math.max(0, Math.floor(top / cellHeight) - SPARE_ROWS));
  const first = $derived(firstRow * columns);
  const last = $derived(Math.min(count, (Math.ceil((top + height) / cellHeight) + SPARE_ROWS) * columns) - 1);
  // Before the viewport is measured, nothing is known of what is in sight.
  const length = $derived(width > 0 ? Math.max(0, last - first + 1) : 0);
  const indexes = $derived(Array.from({ length }, (_, offset) => first + offset));

  $effect(() => {
    if (length > 0) onrange?.(first, last);
  });
  // Only a position that came from outside is applied: the viewport may be ahead of its last scroll event.
  let reported = 0;
  $effect(() => {
    if (width > 0 && scrolled !== reported) viewport.scrollTop = reported = scrolled;
  });

  // When the columns or the cells change, the cell at the top stays there.
  let laidOut: { columns: number; cellHeight: number; speed: number } | undefined;
  $effect(() => {
    const [before, now] = [laidOut, { columns, cellHeight, speed }];
    laidOut = width > 0 ? now : undefined;
    if (!before || !laidOut || (before.columns === columns && before.cellHeight === cellHeight)) return;
    const index = Math.round((reported * before.speed) / before.cellHeight) * before.columns;
    viewport.scrollTop = (Math.floor(index / columns) * cellHeight) / speed;
    scrolled = reported = viewport.scrollTop;
  });

  export function focus(): void {
    viewport.focus();
  }

  /** Selects the cell so many places on, and brings it into sight. */
  export function step(by: number, extend = false): void {
    whenDue(() => {
      const index = Math.max(0, Math.min(count - 1, selected === undefined && by < count ? 0 : (selected ?? 0) + by));
      const rowTop = Math.floor(index / columns) * cellHeight;
      viewport.scrollTop = Math.max(rowTop + cellHeight - height, Math.min(top, rowTop)) / speed;
      return choose(index, extend ? 'extend' : undefined);
    }, extend);
  }

  /** The grid may be gone by the time that a click's turn comes. */
  function whenDue(act: () => unknown, readsSelection: boolean): void {
    void (readsSelection ? withSelection : inTurn)(() => viewport?.isConnected && act());
  }

  function choose(index: number, how?: 'toggle' | 'extend'): void | Promise<void> {
    const marking = how && onmark?.(selected ?? index, index, how);
    onselect(index, how !== undefined);
    return marking;
  }

  /** A part of a cell with `data-mark` acts as its checkbox. */
  function onclick(index: number, { shiftKey, ctrlKey, metaKey, target }: MouseEvent): void {
    const toggles = ctrlKey || metaKey || (target as Element).closest('[data-mark]');
    const how = shiftKey ? 'extend' : toggles ? 'toggle' : undefined;
    whenDue(() => choose(index, how), how !== undefined);
  }

  /** In a list that scrolls faster than its scrollbar, a turn of the wheel would skip whole screens. */
  function paceWheel(element: HTMLElement): (() => void) | undefined {
    if (speed === 1) return undefined;
    let owed = 0;
    const onwheel = (event: WheelEvent): void => {
      if (event.ctrlKey) return;
      event.preventDefault();
      owed += event.deltaY / speed;
      element.scrollTop += Math.trunc(owed);
      owed -= Math.trunc(owed);
    };
    return on(element, 'wheel', onwheel, { passive: false });
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape') return whenDue(() => onselect(undefined), false);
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
    const by = steps[event.key];
    if (count === 0 || event.altKey) return;
    if (by !== undefined) step(by, event.shiftKey);
    else if (event.key === ' ' && selected !== undefined)
      whenDue(() => selected !== undefined && choose(selected, 'toggle'), true);
    else if (event.key === 'Enter' && selected !== undefined) whenDue(() => onopen?.(), true);
    else return;
    event.preventDefault();
  }
</script>

<div
  class="viewport"
  role="listbox"
  tabindex="0"
  aria-label={label}
  aria-busy={busy}
  aria-multiselectable={isMarked !== undefined}
  aria-activedescendant={selected !== undefined && indexes.includes(selected) ? `${id}-${selected}` : undefined}
  bind:this={viewport}
  bind:clientWidth={width}
  bind:clientHeight={height}
  onscroll={() => (scrolled = reported = viewport.scrollTop)}
  {onkeydown}
  {@attach paceWheel}
>
  <div class="extent" style:height="{Math.min(fullHeight, TALLEST_PX)}px">
    <div
      class="cells"
      style:grid-template-columns="repeat({columns}, minmax(0, 1fr))"
      style:grid-auto-rows="{cellHeight}px"
      style:translate="0 {firstRow * cellHeight - top + scrollTop}px"
    >
      {#each indexes as index (index)}
        {const marked = $derived(isMarked?.(index) ?? false)}
        <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list handles the keys) -->
        <div
          id="{id}-{index}"
          role="option"
          class={{ marked, cursor: index === selected }}
          aria-selected={marked || (index === selected && !marksOnly)}
          aria-posinset={index + 1}
          aria-setsize={count}
          onclick={(event) => onclick(index, event)}
          ondblclick={() => whenDue(() => onopen?.(), true)}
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
  [aria-busy='true'] .cells {
    opacity: 0.6;
    transition: opacity 0s 200ms;
  }
  .extent {
    overflow: clip;
  }
  .cells {
    display: grid;
  }
  [role='option'] {
    contain: strict;
    cursor: pointer;
    user-select: none;
  }
  .marked {
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  /* The focus ring goes to the cell that the keys act on, if that is drawn. */
  .viewport[aria-activedescendant] {
    outline: none;
  }
  .viewport:focus-visible .cursor {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  [role='option']:hover {
    background: var(--hover);
  }
  [role='option'][aria-selected='true'] {
    background: var(--selected);
  }
</style>
