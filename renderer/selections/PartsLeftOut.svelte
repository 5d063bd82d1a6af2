<!-- @component Warns that an export of whole samples keeps the single texts or images that are marked as left out. -->
<script lang="ts">
  import { counted } from '../../core/base/wording.ts';
  import { LEFT_OUT_TAG, type CatalogItem } from '../../core/workbench/model.ts';
  import { attachmentsOf } from '../../core/workbench/owners.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { nounOf } from './chosen.ts';
  import { tags } from './tags.svelte.ts';

  const { dataset }: { dataset: CatalogItem } = $props();
</script>

{#each attachmentsOf(dataset, workbench.items) as item (item.path)}
  {const ids = $derived(tags.idsWith(item.path, LEFT_OUT_TAG))}
  {#if ids.size > 0}
    <p>
      ! {counted(ids.size, nounOf(item))} of {item.name}
      {ids.size === 1 ? 'is' : 'are'} marked as left out. This export writes whole samples, so only a package leaves
      {ids.size === 1 ? 'it' : 'them'} out.
      <button class="quiet" onclick={() => navigation.openRecords(item.path, { label: 'Left out', ids: [...ids] })}>
        Show
      </button>
    </p>
  {/if}
{/each}

<style>
  p {
    color: var(--warn);
  }
</style>
