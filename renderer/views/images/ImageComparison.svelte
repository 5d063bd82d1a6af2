<!-- @component Marked images as columns. -->
<script lang="ts">
  import { counted, formatArrayType } from '../../../core/base/wording.ts';
  import type { ImageDetail, ImageSource } from '../../../core/tools/browsing/image-cards.ts';
  import Async from '../../shared/Async.svelte';
  import CompareTable from '../../shared/CompareTable.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { boxCountOf, className } from '../photos/boxes.svelte.ts';

  const { source, keys, names }: { source: ImageSource; keys: string[]; names: readonly string[] } = $props();

  const MOST_COLUMNS = 3;
  const details = new Loader((signal) =>
    Promise.all(keys.slice(-MOST_COLUMNS).map((key) => query('lookup image', { source, key }, signal))),
  );

  function factsOf(card: ImageDetail): [string, string][] {
    const labels = [...new Set(card.classes)].map((id) => className(names, id)).sort();
    return [
      ['Key', card.key],
      ['Boxes', String(boxCountOf(card))],
      ['Labels', labels.join(', ') || '–'],
      ['Captions', String(card.captionCount)],
      ['First', card.captions[0] ?? '–'],
      ...card.arrays.map((array): [string, string] => [array.name, formatArrayType(array)]),
    ];
  }
</script>

<h2>{counted(keys.length, 'image')}{keys.length > MOST_COLUMNS ? `, the last ${MOST_COLUMNS} shown` : ''}</h2>
<Async loader={details}>
  {#snippet children(cards)}
    <CompareTable stacked label="Marked images" columns={cards.map(factsOf)}>
      {#snippet heading(index)}
        <div role="img" aria-label={cards[index].key}><BoxedPhoto card={cards[index]} most={5} /></div>
      {/snippet}
    </CompareTable>
  {/snippet}
</Async>

<style>
  div {
    display: flex;
    aspect-ratio: 4 / 3;
  }
</style>
