<!-- @component Narrows the view of a DB to the records of the samples that were selected in another view. -->
<script lang="ts">
  import { query } from '../state/bridge.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import type { Attached } from './attached.svelte.ts';

  const { attached }: { attached: Attached } = $props();

  async function show(): Promise<void> {
    const { item, selection } = attached;
    const lookup = item.kind === 'text-db' ? 'lookup text ids' : 'lookup image keys';
    const ids = await query(lookup, { path: item.path, filter: { within: selection } });
    navigation.openRecords(item.path, { label: 'Of the selected samples', ids });
  }
</script>

{#if attached.selection}<button class="quiet" onclick={show}>Only selected</button>{/if}
