<!-- @component What downsampling would do to a label, before any batch is made. -->
<script lang="ts">
  import type { ExampleStats } from '../../../core/tools/browsing/example-pages.ts';
  import Empty from '../../shared/Empty.svelte';
  import { rounded } from '../../shared/rounded.ts';
  import Slider from '../../shared/Slider.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import LabelBars from './LabelBars.svelte';

  interface Props {
    stats: ExampleStats;
    sources: string[];
    chosen: string;
    keepPositives: number;
    keepNegatives: number;
  }
  let {
    stats,
    sources,
    chosen = $bindable(),
    keepPositives = $bindable(),
    keepNegatives = $bindable(),
  }: Props = $props();

  const isBinary = ({ dtype, distinct }: ExampleStats['features'][number]): boolean =>
    dtype !== 'bytes' && (distinct?.every(([value]) => value === '0' || value === '1') ?? false);
  const labels = $derived(stats.features.filter(isBinary));
  const label = $derived(labels.find(({ name }) => name === chosen) ?? labels.at(0));
  const positives = $derived(label?.distinct?.find(([value]) => value === '1')?.[1] ?? 0);
  /** A record without the label is a negative. */
  const negatives = $derived(stats.count - positives);
  const weight = (share: number): string => rounded(1 / share);

  function makeBatches(): void {
    navigation.openForm('records batches', { sources, labels: [label?.name], keepPositives, keepNegatives });
  }
</script>

{#if label}
  <div class="page">
    <div class="stack controls">
      <select aria-label="Label" value={label.name} onchange={(event) => (chosen = event.currentTarget.value)}>
        {#each labels as { name } (name)}<option>{name}</option>{/each}
      </select>
      <Slider label="Keep positives" min={0.01} max={1} step={0.01} bind:value={keepPositives} />
      <Slider label="Keep negatives" min={0.01} max={1} step={0.01} bind:value={keepNegatives} />
    </div>
    <LabelBars
      label={label.name}
      stages={[
        { title: 'Before', positives, negatives },
        { title: 'After, expected', positives: positives * keepPositives, negatives: negatives * keepNegatives },
      ]}
    />
    <div class="row">
      <p class="grow muted">
        A kept positive weighs {weight(keepPositives)} and a kept negative {weight(keepNegatives)}, so weighted totals
        stay as before.
      </p>
      <button onclick={makeBatches}>Make these batches…</button>
    </div>
  </div>
{:else}
  <Empty message="No feature is a label: one value in each record, 0 or 1." />
{/if}

<style>
  .controls {
    --slider-label-width: 96px;
    max-width: 420px;
  }
  select {
    align-self: start;
    max-width: 100%;
  }
</style>
