<!-- @component An image's boxes as rows, under a histogram of their confidences. A box, its row and its bin light together. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { Boxes } from '../../../core/tools/browsing/image-cards.ts';
  import { boxCountOf, coloursOf, cornersOf, labelOf, type BoxFocus } from '../photos/boxes.svelte.ts';

  interface Props {
    card: Boxes;
    names: readonly string[];
    focus: BoxFocus;
    /** No picture above it needs the room. */
    tall?: boolean;
  }
  const { card, names, focus, tall = false }: Props = $props();

  const BINS = 20;
  const ROW_HEIGHT = 24;
  const id = $props.id();
  let list: HTMLElement;

  const rows = $derived(Array.from({ length: boxCountOf(card) }, (_, row) => row));
  const bins = $derived(Array.from({ length: BINS }, (_, bin) => rows.filter((row) => binOf(row) === bin)));
  const tallest = $derived(Math.max(1, ...bins.map(({ length }) => length)));

  // Only the list scrolls: the photo must stay under the pointer.
  $effect(() => {
    const top = (focus.lit ?? NaN) * ROW_HEIGHT;
    if (top >= 0)
      untrack(() => (list.scrollTop = Math.max(top + ROW_HEIGHT - list.clientHeight, Math.min(list.scrollTop, top))));
  });

  function binOf(row: number): number {
    return Math.min(BINS - 1, Math.floor((card.confidences?.[row] ?? NaN) * BINS));
  }

  function onkeydown(event: KeyboardEvent): void {
    const at = focus.selected ?? -1;
    const target = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: rows.length }[event.key];
    const clears = event.key === 'Escape' && at >= 0;
    if (target === undefined && !clears) return;
    event.preventDefault();
    focus.selected = target && Math.max(0, Math.min(rows.length - 1, target));
  }
</script>

{#if card.confidences}
  <div class="row axis muted" role="img" aria-label="Confidences of the boxes, from 0 to 1">
    0
    <div class="bins grow" role="presentation" onpointerleave={() => (focus.hovered = undefined)}>
      {#each bins as members, bin (bin)}
        <div
          role="presentation"
          data-bin={bin}
          class={{ lit: members.includes(focus.lit ?? -1) }}
          style:height="{(members.length / tallest) * 100}%"
          onpointerenter={() => (focus.hovered = members[0])}
        ></div>
      {/each}
    </div>
    1
  </div>
{/if}
<div>
  <div class="columns muted small" aria-hidden="true">
    <span class="number">#</span><span></span><span>Label</span><span class="number area">Area</span>
    <span class="number">Conf.</span>
  </div>
  <div
    class={['list small', { tall }]}
    role="listbox"
    tabindex="0"
    aria-label="Boxes"
    aria-activedescendant={focus.selected === undefined ? undefined : `${id}-${focus.selected}`}
    bind:this={list}
    onpointerleave={() => (focus.hovered = undefined)}
    {onkeydown}
  >
    {#each rows as row (row)}
      {const corners = $derived(cornersOf(card, row))}
      <!-- svelte-ignore a11y_click_events_have_key_events, a11y_interactive_supports_focus (the list handles the keys) -->
      <div
        id="{id}-{row}"
        role="option"
        class={['columns', { lit: row === focus.hovered }]}
        title="x1, y1, x2, y2: {Array.from(corners, (edge) => edge.toFixed(3)).join(', ')}"
        aria-selected={row === focus.selected}
        onpointermove={() => (focus.hovered = row)}
        onclick={() => (focus.selected = row === focus.selected ? undefined : row)}
      >
        <span class="number muted">{row}</span>
        <span class="swatch" style:background={coloursOf(card, row).colour}></span>
        <span class="clip">{card.classes ? labelOf(card, row, names) : '–'}</span>
        <span class="number muted area">
          {((corners[2] - corners[0]) * (corners[3] - corners[1]) * 100).toFixed(1)}%
        </span>
        <span class="number">{card.confidences?.[row].toFixed(3) ?? '–'}</span>
      </div>
    {/each}
  </div>
</div>

<style>
  .axis {
    align-items: end;
    font: var(--font-badge);
  }
  .bins {
    display: flex;
    align-items: end;
    gap: 1px;
    height: 24px;
    border-bottom: 1px solid var(--control);
  }
  .bins > div {
    flex: 1;
    background: var(--control);
  }
  .bins > .lit {
    background: var(--accent);
  }
  .list {
    max-height: 192px;
    overflow-y: scroll;
    border-block: 1px solid var(--line);
  }
  .tall {
    max-height: max(192px, 100vh - 336px);
  }
  .columns {
    display: grid;
    grid-template-columns: 20px 10px minmax(0, 1fr) 48px 40px;
    align-items: center;
    gap: 8px;
    height: 24px;
    padding-right: 4px;
  }
  @container inspector (width < 250px) {
    .columns {
      grid-template-columns: 20px 10px minmax(0, 1fr) 36px;
      gap: 6px;
    }
    .area {
      display: none;
    }
  }
  .columns[aria-hidden] {
    overflow: hidden;
    scrollbar-gutter: stable;
  }
  [role='option'] {
    cursor: pointer;
  }
  [role='option'].lit,
  [aria-selected='true'] {
    background: var(--selected);
  }
  [aria-selected='true'] {
    box-shadow: inset 2px 0 var(--accent);
  }
  .swatch {
    height: 10px;
    border: 1px solid var(--control);
  }
</style>
