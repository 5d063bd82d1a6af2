<!-- @component How often each whole number occurs. With `onbrush`, a drag or two typed fields choose a span. -->
<script lang="ts">
  import { formatRange, type Histogram } from '../../core/base/histogram.ts';
  import { formatCount } from '../../core/base/wording.ts';
  import type { Span } from '../../core/tools/browsing/filtered-page.ts';
  import NumberField from './NumberField.svelte';

  type Tally = readonly (readonly [value: number, count: number])[];

  interface Props {
    histogram: Histogram;
    /** What is measured, such as "Tokens per text". */
    label: string;
    /** What is counted, in the plural. */
    unit: string;
    height?: number;
    /** The ends of the axis, where they must not follow the data. */
    axis?: Span;
    brushed?: Span;
    onbrush?(span: Span | undefined): void;
    /** The part that passes a filter. The whole stays behind it in grey. */
    matches?: Tally;
    /** Another distribution, drawn as an outline. */
    outline?: Histogram;
    /** A line is drawn after this value. */
    limit?: number;
    /** A value whose bar is lit. */
    lit?: number;
  }
  const { histogram, label, unit, height = 72, axis, brushed, onbrush, matches, outline, limit, lit }: Props = $props();

  const MOST_BARS = 101;
  const MOST_TICKS = 8;

  const [low, high] = $derived(axis ?? [histogram.min, histogram.max]);
  const width = $derived(Math.ceil((high - low + 1) / MOST_BARS));
  const bars = $derived(
    Array.from({ length: Math.ceil((high - low + 1) / width) }, (_, index) => ({
      from: low + index * width,
      to: Math.min(high, low + (index + 1) * width - 1),
    })),
  );
  const counts = $derived(binned(tallyOf(histogram)));
  const chosen = $derived(matches && binned(matches));
  const outlined = $derived(outline && binned(tallyOf(outline)));
  const tallest = $derived(Math.max(1, ...counts, ...(outlined ?? [])));
  const tickEvery = $derived([1, 2, 5, 10, 20].find((step) => bars.length / step <= MOST_TICKS) ?? 1);
  let hovered = $state<number>();
  let dragStart: number | undefined;

  const readout = $derived.by(() => {
    if (hovered === undefined || !bars[hovered]) return formatRange(histogram);
    const { from, to } = bars[hovered];
    const part = chosen ? `${formatCount(chosen[hovered])} of ` : '';
    return `${from}${to > from ? ` to ${to}` : ''}: ${part}${formatCount(counts[hovered])} ${unit}`;
  });

  function tallyOf({ min, counts: each }: Histogram): Tally {
    return each.map((count, index) => [min + index, count]);
  }

  function barOf(value: number): number {
    return Math.floor((value - low) / width);
  }

  function binned(tally: Tally): number[] {
    const sums = bars.map(() => 0);
    for (const [value, count] of tally) if (barOf(value) in sums) sums[barOf(value)] += count;
    return sums;
  }

  function onpointermove({ currentTarget, clientX }: PointerEvent): void {
    const { left, width: whole } = (currentTarget as Element).getBoundingClientRect();
    hovered = Math.max(0, Math.min(bars.length - 1, Math.floor(((clientX - left) / whole) * bars.length)));
    if (dragStart === undefined) return;
    const span: Span = [bars[Math.min(dragStart, hovered)].from, bars[Math.max(dragStart, hovered)].to];
    if (String(span) !== String(brushed)) onbrush?.(span);
  }

  function onpointerdown(event: PointerEvent): void {
    if (!onbrush || event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    onpointermove(event);
    dragStart = hovered;
    onpointermove(event);
  }

  function type(from = low, to = high): void {
    onbrush?.(from === low && to === high ? undefined : [Math.min(from, to), Math.max(from, to)]);
  }
</script>

{#snippet bar(kind: string, count: number)}
  {#if count > 0}<div class={['bar', kind]} style:height="{Math.min(1, count / tallest) * 100}%"></div>{/if}
{/snippet}

<figure class="stack">
  <figcaption class="row small">
    <strong class="muted">{label}</strong>
    <span class="grow clip readout">{readout}</span>
    {#if onbrush}
      <NumberField
        label="{label}, from"
        placeholder={low}
        value={brushed?.[0]}
        onchange={(from) => type(from, brushed?.[1])}
      />
      <span class="muted">to</span>
      <NumberField
        label="{label}, to"
        placeholder={high}
        value={brushed?.[1]}
        onchange={(to) => type(brushed?.[0], to)}
      />
    {/if}
  </figcaption>
  <div class="chart" role="img" aria-label="{label}: {formatRange(histogram)}" style:height="{height}px">
    <span class="peak">{formatCount(tallest)}</span>
    <div
      class={['bars', { brushable: onbrush }]}
      role="presentation"
      style:max-width="{bars.length * 64}px"
      {onpointerdown}
      {onpointermove}
      onlostpointercapture={() => (dragStart = undefined)}
      onpointerleave={() => (hovered = undefined)}
    >
      {#each bars as { from, to }, index (from)}
        {const inside = $derived(brushed && to >= brushed[0] && from <= brushed[1])}
        <div
          data-from={from}
          class={[
            'slot',
            { inside, lit: index === (hovered ?? barOf(lit ?? NaN)), limit: index === barOf(limit ?? NaN) },
          ]}
        >
          {@render bar(chosen || (brushed && !inside) ? 'grey' : 'accent', counts[index])}
          {#if chosen}{@render bar('accent', chosen[index])}{/if}
          {#if outlined}{@render bar('outline', outlined[index])}{/if}
          {#if Math.floor(from / width) % tickEvery === 0}<span class="tick">{from}</span>{/if}
        </div>
      {/each}
    </div>
  </div>
</figure>

<style>
  .readout {
    text-align: right;
  }
  .chart {
    display: flex;
    margin-bottom: 16px;
    border-bottom: 1px solid var(--line);
    color: var(--muted);
    font: var(--font-badge);
    user-select: none;
  }
  .peak {
    min-width: 24px;
    margin: -4px 8px 0 0;
  }
  .bars {
    display: flex;
    flex: 1;
  }
  .brushable {
    cursor: col-resize;
    touch-action: none;
  }
  .slot {
    position: relative;
    flex: 1;
  }
  .inside {
    background: var(--selected);
  }
  .lit {
    background: var(--hover);
  }
  .limit::after {
    position: absolute;
    inset: 0 0 0 auto;
    border-right: 2px dashed var(--warn);
    content: '';
  }
  .bar {
    position: absolute;
    bottom: 0;
    width: max(1px, 100% - 1px);
    min-height: 1px;
  }
  .accent {
    background: var(--accent);
  }
  .grey {
    background: var(--control);
    opacity: 0.6;
  }
  .outline {
    border: 1px solid var(--text);
    border-bottom: 0;
  }
  .tick {
    position: absolute;
    top: 100%;
    left: 50%;
    translate: -50%;
  }
</style>
