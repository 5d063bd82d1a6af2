<!-- @component A few images with the boxes that a rule keeps. Those that it drops stay as dashed outlines. -->
<script lang="ts">
  import { countBoxes } from '../../../core/data/images/box-rule.ts';
  import type { BoxRule } from '../../../core/data/images/variants.ts';
  import type { Preview } from '../../../core/tools/browsing/threshold-sample.ts';
  import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { workbench } from '../../state/workbench.svelte.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';

  const { item, previews, rule }: { item: CatalogItem; previews: Preview[]; rule: BoxRule } = $props();

  const SHOWN = 6;
  let first = $state(0);
</script>

<ul aria-label="Previews">
  {#each previews.slice(first, first + SHOWN) as card (card.key)}
    {const kept = $derived(countBoxes(card.scores, card.storedAs, rule))}
    {const stored = $derived(card.scores.length)}
    <li class="small">
      <BoxedPhoto {card} {kept} />
      <span class="row caption">
        <span class="mono muted clip"><MiddleClip text={card.key} /></span>
        <span data-kept={kept} class={{ short: kept > stored }}>{kept > stored ? '▲ ' : ''}{kept} of {stored}</span>
      </span>
    </li>
  {/each}
</ul>
<div class="row small foot">
  <span class="grow muted">Kept boxes are solid, and dropped ones dashed.</span>
  {#if !photosOf(item)}<button class="quiet" onclick={() => workbench.attachPhotos(item.path)}>
      Attach photos…
    </button>{/if}
  {#if previews.length > SHOWN}
    <button class="quiet" onclick={() => (first = first + SHOWN < previews.length ? first + SHOWN : 0)}>
      Other images
    </button>
  {/if}
</div>

<style>
  ul {
    display: grid;
    flex: 1;
    grid-template: repeat(2, minmax(0, 1fr)) / repeat(3, minmax(0, 1fr));
    gap: 8px 16px;
    min-height: 0;
    padding: 12px 16px 0;
  }
  li {
    display: flex;
    flex-direction: column;
    gap: 2px;
    contain: strict;
  }
  .caption {
    justify-content: center;
    padding: 0 12px;
    white-space: nowrap;
  }
  .short {
    color: var(--warn);
  }
  .foot {
    min-height: 32px;
    padding: 0 8px 0 16px;
  }
</style>
