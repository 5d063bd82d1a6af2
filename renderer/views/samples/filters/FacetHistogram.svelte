<!-- @component A field's numbers. A drag or two typed numbers choose a range. The whole dataset stays behind in grey. -->
<script lang="ts">
  import { counted, formatCount } from '../../../../core/base/wording.ts';
  import type { FacetChoice } from '../../../../core/tools/browsing/facets/facet-rules.ts';
  import type { FacetCounts } from '../../../../core/tools/browsing/facets/facet.ts';
  import { valueText } from '../shown.ts';

  type Range = Pick<FacetChoice, 'from' | 'to' | 'below'>;

  interface Props {
    title: string;
    counts: FacetCounts & { kind: 'histogram' };
    range: Range;
    onchange(range: Range): void;
  }
  const { title, counts, range, onchange }: Props = $props();

  const { bins, min, max, isWhole } = $derived(counts);
  const tallest = $derived(Math.max(1, ...bins.map(({ all }) => all)));
  /** A filter may keep so little that its bars would vanish at the scale of the whole. */
  const tallestKept = $derived(Math.max(1, ...bins.map(({ count }) => count)));
  const keptScale = $derived(tallestKept < tallest / 5 ? tallestKept * 2 : tallest);
  let hovered = $state<number>();
  /** The filter changes when the drag ends. */
  let dragStart = $state<number>();

  const dragged = $derived(dragStart === undefined || hovered === undefined ? undefined : rangeOf(dragStart, hovered));
  const shown = $derived(dragged ?? range);
  const end = $derived(shown.to ?? shown.below);
  const isBrushed = $derived(shown.from !== undefined || end !== undefined);
  const readout = $derived.by(() => {
    if (hovered === undefined || !bins[hovered]) return undefined;
    const [first, last] = [dragStart ?? hovered, hovered].sort((a, b) => a - b);
    const { from = min, to, below } = rangeOf(first, last);
    const ends = new Set([from, to ?? below ?? max].map(valueText));
    const count = bins.slice(first, last + 1).reduce((sum, bin) => sum + bin.count, 0);
    return `${[...ends].join(' to ')}: ${counted(count, 'sample')}`;
  });

  function rangeOf(one: number, other: number): Range {
    const [{ from }, { below }] = [bins[Math.min(one, other)], bins[Math.max(one, other)]];
    return isWhole && Number.isSafeInteger(below) ? { from, to: Number(below) - 1 } : { from, below };
  }

  function isInside({ from = min, below = Infinity }: (typeof bins)[number]): boolean {
    return below > (shown.from ?? -Infinity) && from <= (shown.to ?? Infinity) && from < (shown.below ?? Infinity);
  }

  function onpointermove({ currentTarget, clientX }: PointerEvent): void {
    const { left, width } = (currentTarget as Element).getBoundingClientRect();
    hovered = Math.max(0, Math.min(bins.length - 1, Math.floor(((clientX - left) / width) * bins.length)));
  }

  function onpointerdown(event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    onpointermove(event);
    dragStart = hovered;
  }

  function onpointerup(): void {
    if (dragged) onchange(dragged);
  }

  function type(side: 'from' | 'to', { valueAsNumber }: HTMLInputElement): void {
    const typed = Number.isFinite(valueAsNumber) ? valueAsNumber : undefined;
    const { from, to, below } =
      side === 'from' ? { ...range, from: typed } : { from: range.from, to: typed, below: undefined };
    const other = to ?? below;
    onchange(
      from !== undefined && other !== undefined && from > other ? { from: other, to: from } : { from, to, below },
    );
  }
</script>

<div class="chart">
  <div
    class="bars"
    role="img"
    aria-label="{title}: {valueText(min)} to {valueText(max)}, at most {formatCount(tallestKept)} in a bar"
    {onpointerdown}
    {onpointermove}
    {onpointerup}
    onlostpointercapture={() => (dragStart = undefined)}
    onpointerleave={() => (hovered = undefined)}
  >
    {#each bins as bin, index (index)}
      {const inside = $derived(isInside(bin))}
      <div class={['slot', { brushed: isBrushed && inside, lit: index === hovered }]}>
        {#if bin.all > 0}<i class="all" style:height="{(bin.all / tallest) * 100}%"></i>{/if}
        {#if bin.count > 0}<i class={{ inside }} style:height="{(bin.count / keptScale) * 100}%"></i>{/if}
      </div>
    {/each}
  </div>
  <p class="axis muted">
    {#if readout}
      <span class="clip">{readout}</span>
    {:else}
      <span>{bins[0].below === undefined ? valueText(min) : `< ${bins[0].below}`}</span>
      {#if bins.length > 8}
        {const middle = $derived(Math.floor(bins.length / 2))}
        <span class="middle" style:left="{(middle / bins.length) * 100}%">{bins[middle].from}</span>
      {/if}
      <span>{bins.length > 1 ? `≥ ${bins.at(-1)?.from}` : valueText(max)}</span>
    {/if}
  </p>
</div>
<div class="row">
  {#each [['from', shown.from, min], ['to', end, max]] as const as [side, value, limit] (side)}
    {#if side === 'to'}<span class="muted">{shown.below === undefined ? 'to' : 'to under'}</span>{/if}
    <input
      type="number"
      step="any"
      aria-label="{title}, {side}"
      placeholder={valueText(limit)}
      {value}
      onchange={({ currentTarget }) => type(side, currentTarget)}
    />
  {/each}
</div>

<style>
  .bars {
    display: flex;
    height: 48px;
    border-bottom: 1px solid var(--line);
    cursor: col-resize;
    touch-action: none;
    user-select: none;
  }
  .slot {
    position: relative;
    flex: 1;
  }
  .lit {
    background: var(--hover);
  }
  .brushed {
    background: var(--selected);
  }
  i {
    position: absolute;
    bottom: 0;
    width: calc(100% - 1px);
    min-height: 1px;
    background: var(--control);
  }
  .all {
    opacity: 0.3;
  }
  .inside {
    background: var(--accent);
  }
  .middle {
    position: absolute;
    translate: -50%;
  }
  @container (width < 240px) {
    .middle {
      display: none;
    }
  }
  .axis {
    position: relative;
    display: flex;
    justify-content: space-between;
    font: var(--font-badge);
  }
  .row input[type='number'] {
    flex: 1;
    width: 0;
    height: 24px;
    padding: 0 4px;
  }
  input::-webkit-inner-spin-button {
    display: none;
  }
</style>
