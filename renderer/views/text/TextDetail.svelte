<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { CatalogItem } from '../../../core/workbench/model.ts';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { imageSourceOf } from '../images/image-source.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import TokenChips from './TokenChips.svelte';

  const { path, id, images }: { path: string; id: string; images?: CatalogItem } = $props();

  const text = new Loader((signal) => query('lookup text', { path, id }, signal));
  const pictures = new Loader((signal) => {
    const source = images && imageSourceOf(images);
    return (
      source &&
      text.value &&
      Promise.all(text.value.images.map((key) => query('lookup image', { source, key }, signal)))
    );
  });
</script>

<Async loader={text}>
  {#snippet children(row)}
    <h2>{row.text}</h2>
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
    <Section title="{counted(row.tokenCount, 'token')}{row.unknownCount ? `, ${row.unknownCount} unknown` : ''}">
      <TokenChips full tokens={row.tokens} />
    </Section>
    <Section title="Record"><Facts stacked facts={row.fields} /></Section>
  {/snippet}
</Async>

<style>
  .picture {
    align-items: stretch;
  }
</style>
