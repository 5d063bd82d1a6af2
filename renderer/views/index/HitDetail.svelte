<!-- @component All that is known of a hit, for the inspector. Its photo is beside the query. -->
<script lang="ts">
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import TagChips from '../../selections/TagChips.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { metadataFacts } from '../images/metadata-facts.ts';
  import SampleDetail from '../samples/SampleDetail.svelte';
  import type { Choice } from './hit-selection.svelte.ts';
  import { captionOf, classOf } from '../images/subject-words.ts';

  const { search, hit }: Choice = $props();

  const { card, row, sample, score } = $derived(hit);
  const home = $derived(workbench.item(hit.imageDb ?? search.origin?.path ?? ''));
  const facts = $derived(
    Object.entries({
      Class: row !== undefined && card?.classes && `${classOf(hit, search.names)} (model-labelled)`,
      Confidence: row !== undefined && card?.confidences?.[row]?.toFixed(3),
      Score: score !== undefined && `${score.toPrecision(6)} (${search.found?.scoreMeaning})`,
      'Also in': sample?.ids.slice(1).join(', '),
      Vector: hit.id,
    }).filter((fact): fact is [string, string] => Boolean(fact[1])),
  );
</script>

{#if sample && search.dataset}
  <SampleDetail path={search.dataset} id={sample.id} withoutPhoto />
{:else}
  {#if captionOf(hit)}<p>{captionOf(hit)}</p>{/if}
  <div><TagChips {...search.recordOf(hit)} /></div>
  <Facts facts={metadataFacts(hit)} />
{/if}
<Section title="In the index">
  <Facts {facts} />
  {#if home}
    {const isImage = $derived(home.kind === 'image-db')}
    <div class="links">
      <button class="quiet" onclick={() => navigation.openDataset(home.path, (isImage && card?.key) || hit.id)}>
        Go to the {isImage ? 'image' : 'text'}
      </button>
    </div>
  {/if}
</Section>

<style>
  p {
    overflow-wrap: anywhere;
  }
  div:empty {
    display: none;
  }
</style>
