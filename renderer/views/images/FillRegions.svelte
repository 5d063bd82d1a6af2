<!-- @component The Regions view of a dataset that has no image DB yet. -->
<script lang="ts">
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import { announceSkipped, regionSteps } from '../../datasets/training-steps.ts';
  import Empty from '../../shared/Empty.svelte';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const where = $derived(scopeAt(item.path).where);
</script>

<DatasetFrame {item} ownsPrimary records={{ onlySelected: true }}>
  {#if description.photoCount === 0}
    <Empty message="This dataset has no photos, so it can have no regions." />
  {:else}
    <FillView
      {item}
      message="A detector finds the objects in each photo{where
        ? ' that the filter keeps'
        : ''}, with features for a trainer."
      label="Extract regions"
      steps={regionSteps(item.path, where)}
      ondone={announceSkipped}
    >
      <p class="muted small">
        It uses DETR, which is downloaded once. Every box is kept, and a second image DB holds those that pass the usual
        threshold. Photos that are missing or broken are skipped.
      </p>
    </FillView>
  {/if}
</DatasetFrame>
