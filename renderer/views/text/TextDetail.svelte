<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import { LEFT_OUT_TAG, type CatalogItem } from '../../../core/workbench/model.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import { tags } from '../../selections/tags.svelte.ts';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { imageSourceOf } from '../images/image-source.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';
  import TokenChips from './TokenChips.svelte';

  interface Props {
    path: string;
    id: string;
    dataset?: string;
    images?: CatalogItem;
  }
  const { path, id, dataset, images }: Props = $props();

  const text = new Loader((signal) => query('lookup text', { path, dataset, id }, signal));
  const pictures = new Loader((signal) => {
    const source = images && imageSourceOf(images);
    return (
      source &&
      text.value &&
      Promise.all(text.value.images.map((key) => query('lookup image', { source, key }, signal)))
    );
  });
  const ownTags = $derived(dataset ? tags.of(path, id) : []);
</script>

<Async loader={text}>
  {#snippet children(row)}
    <div class="stack">
      <h2>{row.text}</h2>
      <p><TagChips {path} id={row.id} /></p>
    </div>
    <Async loader={pictures}>
      {#snippet children(cards)}
        {#each cards as card, index (index)}
          <button
            class="plain picture"
            aria-label="Go to {card.key}"
            onclick={() => images && navigation.openDataset(images.path, card.key)}
          >
            <PlainPhoto {card} />
          </button>
        {/each}
      {/snippet}
    </Async>
    {#if !images && dataset && row.sample?.hasPhoto}
      <div class="picture"><SamplePhoto path={dataset} id={row.sample.id} size={400} /></div>
    {/if}
    {#if row.readable.length > 0}<Section title="Fields"><Facts facts={row.readable} /></Section>{/if}
    <Section title="{counted(row.storedCount, 'token')}{row.unknownCount ? `, ${row.unknownCount} unknown` : ''}">
      {#if row.storedCount !== row.tokenCount}
        <p class="small warn">
          ▲ The DB’s list of lengths says {row.tokenCount}, and batches are planned by that. A check can repair it.
        </p>
      {/if}
      <TokenChips full tokens={row.tokens} />
    </Section>
    {#each ownTags as tag (tag)}
      <p class="small muted">
        “{tag}” is on this text alone, not on its sample.
        {#if tag === LEFT_OUT_TAG}A package leaves it out of this text DB.{/if}
        <button class="quiet" onclick={() => tags.set(path, tag, [id], false)}>Take it off</button>
      </p>
    {/each}
    <details>
      <summary>Stored record</summary>
      <Facts stacked facts={row.fields} />
    </details>
  {/snippet}
</Async>

<style>
  .picture {
    align-items: stretch;
  }
  p:not(:has(:global(*))):not(.small) {
    display: none;
  }
  .warn {
    color: var(--warn);
  }
</style>
