<!-- @component Everything about one image, for the inspector. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { counted } from '../../../core/base/wording.ts';
  import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import Async from '../../shared/Async.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { boxCountOf, BoxFocus } from '../photos/boxes.svelte.ts';
  import ArrayList from './ArrayList.svelte';
  import BoxTable from './BoxTable.svelte';
  import NearestImages from './NearestImages.svelte';

  interface Props {
    source: ImageSource;
    key: string;
    /** Class names, by id. */
    names?: readonly string[];
    /** Given by an owner that shows the same boxes elsewhere. */
    focus?: BoxFocus;
    /** The owner shows the picture itself. */
    withoutPicture?: boolean;
    /** A neighbour was chosen. */
    onchoose(key: string): void;
    /** Buttons under the picture. They are given the selected box's row, as a search from a region needs. */
    actions?: Snippet<[row: number | undefined]>;
  }
  const { source, key, names = [], focus = new BoxFocus(), withoutPicture, onchoose, actions }: Props = $props();

  const detail = new Loader((signal) => query('lookup image', { source, key }, signal));
</script>

<Async loader={detail}>
  {#snippet children(card)}
    <div class="stack">
      {#if !withoutPicture}<div class="picture">
          <BoxedPhoto {card} {focus} {names} labels={card.classes ? 6 : 0} />
        </div>{/if}
      <p class="mono">{card.key} <TagChips path={source.path} id={card.key} /></p>
      {#if actions}<div class="links">{@render actions(focus.selected)}</div>{/if}
    </div>
    {#if card.error}
      <ErrorNote error={{ code: 'corrupt', message: card.error, reason: card.error, place: {} }} />
    {:else}
      <Section title={counted(boxCountOf(card), 'box', 'boxes')}><BoxTable {card} {names} {focus} /></Section>
    {/if}
    <NearestImages {source} key={card.key} row={focus.selected} {onchoose} />
    <Section title="Captions">
      {#each card.captions as caption, index (index)}
        <p class="caption small">{caption}</p>
      {:else}
        <p class="muted small">No text DB in the catalog has this image.</p>
      {/each}
      {#if card.captionCount > card.captions.length}
        <p class="muted small">and {card.captionCount - card.captions.length} more</p>
      {/if}
    </Section>
    <Section title="Arrays"><ArrayList path={source.path} key={card.key} arrays={card.arrays} /></Section>
  {/snippet}
</Async>

<style>
  .links {
    margin-block: -4px;
  }
  .caption {
    overflow-wrap: anywhere;
  }
</style>
