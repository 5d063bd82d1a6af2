<script lang="ts">
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Facts from '../../shared/Facts.svelte';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps = $props();
</script>

<DatasetFrame {item}>
  <div class="page"><Facts facts={description.facts} /></div>
</DatasetFrame>
