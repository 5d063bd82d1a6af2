<!-- @component The lengths of a text DB's texts, and what a limit drops. -->
<script lang="ts" module>
  /** The `max_txt_len` of UNITER's configs. */
  export const USUAL_LIMIT = 60;
</script>

<script lang="ts">
  import { counted, formatShare } from '../../../core/base/wording.ts';
  import type { TextDbDescription } from '../../../core/data/text/describe.ts';
  import type { Span } from '../../../core/tools/browsing/filtered-page.ts';
  import Histogram from '../../shared/Histogram.svelte';
  import Slider from '../../shared/Slider.svelte';

  interface Props {
    description: TextDbDescription;
    limit: number;
    length: Span | undefined;
    unknown: boolean;
    lit?: number;
    matches?: [number, number][];
  }
  let { description, limit = $bindable(), length = $bindable(), unknown = $bindable(), lit, matches }: Props = $props();

  const { tokens } = $derived(description);
  const dropped = $derived(tokens.counts.reduce((sum, count, at) => sum + (tokens.min + at > limit ? count : 0), 0));
</script>

<div class="chart">
  <Histogram
    histogram={tokens}
    label="Tokens per text"
    unit="texts"
    height={56}
    {limit}
    {lit}
    {matches}
    brushed={length}
    onbrush={(span) => (length = span)}
  />
  <div class="row small">
    <div class="limit">
      <Slider
        label="Length limit"
        min={1}
        max={Math.max(USUAL_LIMIT, tokens.max)}
        typedMax={Infinity}
        bind:value={limit}
      />
    </div>
    <span data-dropped>drops {counted(dropped, 'text')} ({formatShare(dropped / (description.count || 1))})</span>
    {#if dropped > 0}<button class="quiet" onclick={() => (length = [limit + 1, tokens.max])}>Show them</button>{/if}
    <span class="grow"></span>
    {#if description.meta.UNK !== undefined}
      <label class="row"><input type="checkbox" bind:checked={unknown} />With unknown tokens</label>
    {/if}
  </div>
</div>

<style>
  .chart {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  .chart > .row {
    flex-wrap: wrap;
  }
  .limit {
    flex: 0 1 260px;
  }
</style>
