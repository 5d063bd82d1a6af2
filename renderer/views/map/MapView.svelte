<script lang="ts">
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import ReadableMap from './ReadableMap.svelte';

  const { item, description }: ViewProps = $props();

  const path = $derived(item.path);
  const dataset = $derived(workbench.scopeOf(item)?.path);
  const map = new Loader((signal) => query('lookup map', { path, dataset }, signal));
</script>

{#if map.value}
  {#key map.value}<ReadableMap {item} {description} map={map.value} />{/key}
{:else}
  <DatasetFrame {item}><Async loader={map}><span></span></Async></DatasetFrame>
{/if}
