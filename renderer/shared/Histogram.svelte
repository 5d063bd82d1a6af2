<script lang="ts">
  import { formatRange, type Histogram } from '../../core/base/histogram.ts';
  import { formatCount } from '../../core/base/wording.ts';

  interface Props {
    histogram: Histogram;
    /** What is measured, such as "Tokens per text". */
    label: string;
    /** What is counted, in the plural. */
    unit: string;
    height?: number;
  }
  const { histogram, label, unit, height = 72 }: Props = $props();

  const MOST_BARS = 100;
  const MOST_TICKS = 6;

  const bars = $derived.by(() => {
    const { min, max, counts } = histogram;
    const span = Math.ceil(counts.length / MOST_BARS) || 1;
    return Array.from({ length: Math.ceil(counts.length / span) }, (_, index) => ({
      from: min + index * span,
      to: Math.min(max, min + (index + 1) * span - 1),
      count: counts.slice(index * span, (index + 1) * span).reduce((sum, count) => sum + count, 0),
    }));
  });
  const tallest = $derived(Math.max(1, ...bars.map(({ count }) => count)));
  const tickEvery = $derived(Math.ceil(bars.length / MOST_TICKS));
  let hovered = $state<number>();

  const readout = $derived.by(() => {
    const bar = hovered === undefined ? undefined : bars[hovered];
    if (!bar) return formatRange(histogram);
    return `${bar.from}${bar.to > bar.from ? ` to ${bar.to}` : ''}: ${formatCount(bar.count)} ${unit}`;
  });
</script>

<figure class="stack">
  <figcaption class="row small"><strong class="muted grow">{label}</strong> <span>{readout}</span></figcaption>
  <div
    class="chart"
    role="img"
    aria-label="{label}: {formatRange(histogram)}"
    style:height="{height}px"
    onpointerleave={() => (hovered = undefined)}
  >
    <span class="peak">{formatCount(tallest)}</span>
    {#each bars as { from, count }, index (from)}
      <div class="slot" role="presentation" onpointerenter={() => (hovered = index)}>
        {#if count > 0}<div class="bar" style:height="{(count / tallest) * 100}%"></div>{/if}
        {#if index % tickEvery === 0}<span class="tick">{from}</span>{/if}
      </div>
    {/each}
  </div>
</figure>

<style>
  .chart {
    display: flex;
    margin-bottom: 16px;
    border-bottom: 1px solid var(--line);
    color: var(--muted);
    font: var(--font-badge);
  }
  .peak {
    margin: -4px 8px 0 0;
  }
  .slot {
    position: relative;
    display: flex;
    flex: 1;
    align-items: end;
    max-width: 64px;
  }
  .slot:hover {
    background: var(--hover);
  }
  .bar {
    width: max(1px, 100% - 1px);
    min-height: 1px;
    background: var(--accent);
  }
  .tick {
    position: absolute;
    top: 100%;
    left: 50%;
    translate: -50%;
  }
</style>
