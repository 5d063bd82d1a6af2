<script lang="ts">
  import type { MapAddress } from '../../../core/tools/browsing/map/browsed-map.ts';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import PointTile from './PointTile.svelte';

  const { address, holder, point }: { address: MapAddress; holder: string; point: number } = $props();

  /** A pointer that only passes asks for nothing. */
  const REST_MS = 40;
  const cards = new Loader(async (signal) => {
    const asked = { ...address, points: [point] };
    await new Promise((resolve) => setTimeout(resolve, REST_MS));
    return query('lookup map cards', asked, signal);
  });
</script>

{#if cards.value?.[0].point === point}<div><PointTile point={cards.value[0]} {holder} lines={5} /></div>{/if}

<style>
  div {
    --photo-height: 144px;
    width: 208px;
    padding: 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius-floating);
    background: var(--raised);
    box-shadow: var(--shadow);
  }
</style>
