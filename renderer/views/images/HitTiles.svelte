<!-- @component Search hits with rank and score. Choosing one makes it the next query. -->
<script lang="ts">
  import type { Hit } from '../../../core/browsing/neighbours.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import BoxedPhoto from './BoxedPhoto.svelte';

  const { hits, compact = false, onchoose }: { hits: Hit[]; compact?: boolean; onchoose(hit: Hit): void } = $props();
</script>

<ol class={{ compact }} aria-label="Hits">
  {#each hits as hit, rank (rank)}
    {const { card, row } = $derived(hit)}
    <li>
      <button class="plain small" title={hit.id} onclick={() => onchoose(hit)}>
        {#if card}
          <span class="picture">
            <BoxedPhoto {card} rows={row === undefined ? undefined : [row]} most={card.photo ? 0 : 5} />
          </span>
        {/if}
        <span class="row"><strong class="grow">{rank + 1}</strong>{hit.score.toFixed(4)}</span>
        {#if !compact || !card}<span class="mono muted"><MiddleClip text={hit.id} /></span>{/if}
        {#if !compact && card?.captions.length}<span class="clip">{card.captions[0]}</span>{/if}
      </button>
    </li>
  {/each}
</ol>

<style>
  ol {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(150px, 1fr));
    gap: 16px;
  }
  .compact {
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: 8px;
  }
  button {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    width: 100%;
    outline-offset: 2px;
  }
  button:hover {
    color: var(--accent);
  }
  .picture {
    display: flex;
    aspect-ratio: 4 / 3;
  }
</style>
