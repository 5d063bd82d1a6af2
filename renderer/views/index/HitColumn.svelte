<!-- @component One index's answer: its hits, how they are scored and where they were found. -->
<script lang="ts">
  import { formatDuration } from '../../../core/base/wording.ts';
  import type { Hit, Neighbours } from '../../../core/tools/browsing/neighbours.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import type { Loader } from '../../shared/loader.svelte.ts';
  import HitTiles from '../images/HitTiles.svelte';

  interface Props {
    name: string;
    answer: Loader<Neighbours | null>;
    /** Given in a comparison: the rank that the other index gives a hit, or 0. */
    otherRank?(hit: Hit): number;
    /** Where a hit's tags are kept. */
    recordOf(hit: Hit): { path: string; id: string };
    /** Without it, hits cannot be ticked, and show no tags. */
    selected?: string[];
    onchoose(hit: Hit): void;
  }
  let { name, answer, otherRank, recordOf, selected = $bindable(), onchoose }: Props = $props();
</script>

<section class="stack grow" aria-label="Hits of {name}">
  {#if otherRank}<h2 class="clip">{name}</h2>{/if}
  <Async loader={answer}>
    {#snippet children(found)}
      {#if found?.hits.length}
        <p class="muted small">
          Score: {found.scoreMeaning} · {formatDuration(found.searchMs)} on {found.device}
        </p>
        <HitTiles hits={found.hits} {onchoose} bind:selected>
          {#snippet note(hit)}
            {const rank = $derived(otherRank?.(hit))}
            {#if rank}<p class="small shared">✓ Rank {rank} in the other</p>{/if}
            {#if selected}<TagChips {...recordOf(hit)} />{/if}
          {/snippet}
        </HitTiles>
      {:else}
        <Empty message="The search found no other vector." />
      {/if}
    {/snippet}
  </Async>
</section>

<style>
  section > :global(h2),
  p:not(.shared) {
    padding: 0 4px;
  }
  .shared {
    color: var(--ok);
    font-weight: 600;
  }
</style>
