<script lang="ts">
  import type { PlanDescription } from '../../../core/batching/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps<PlanDescription> = $props();
</script>

<DatasetFrame {item}>
  <div class="page">
    <Histogram histogram={description.stats.lengths} label="Item length (tokens and boxes)" unit="items" height={140} />
    <Facts facts={description.facts} />
  </div>
</DatasetFrame>
