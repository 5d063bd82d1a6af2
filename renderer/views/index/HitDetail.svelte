<!-- @component Everything about the ticked hit, for the inspector. -->
<script lang="ts">
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { Hit } from '../../../core/tools/browsing/neighbours.ts';
  import Facts from '../../shared/Facts.svelte';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { imageSourceOf } from '../images/image-source.ts';
  import ImageDetail from '../images/ImageDetail.svelte';
  import { metadataFacts } from '../images/metadata-facts.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';

  interface Props {
    hit: Hit;
    /** The index is of the image DB, so that images and regions can be its queries. */
    pooled: boolean;
    names: readonly string[];
    onsearch(id: string): void;
  }
  const { hit, pooled, names, onsearch }: Props = $props();

  const { card } = $derived(hit);
  const images = $derived(workbench.item(hit.imageDb ?? ''));
</script>

{#if pooled && images && card}
  {#key hit.id}
    <ImageDetail source={imageSourceOf(images)} key={card.key} {names} onchoose={onsearch}>
      {#snippet actions(row)}
        <button class="quiet" onclick={() => onsearch(row === undefined ? hit.id : regionId(card.key, row))}>
          {row === undefined ? 'Search with this hit' : `Search with box ${row}`}
        </button>
      {/snippet}
    </ImageDetail>
  {/key}
{:else}
  <h2>{hit.text ?? hit.id}</h2>
  {#if card}<div class="picture"><PlainPhoto {card} /></div>{/if}
  <Facts facts={[['Id', hit.id], ['Score', String(hit.score)], ...metadataFacts(hit)]} />
  <div><button title="S" onclick={() => onsearch(hit.id)}>Search with this hit</button></div>
{/if}
