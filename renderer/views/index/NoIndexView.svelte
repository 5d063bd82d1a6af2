<!-- @component The Search view of a dataset that has no index yet. -->
<script lang="ts">
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import type { ViewProps } from '../view.ts';
  import FillSearch from './FillSearch.svelte';

  const { item }: ViewProps = $props();
</script>

<DatasetFrame {item} ownsPrimary records={{ onlySelected: true }}><FillSearch dataset={item} /></DatasetFrame>
