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
  import { boxCountOf, BoxFocus, strongCount } from '../photos/boxes.svelte.ts';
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

  const CAPTIONS_SHOWN = 5;
  let showsAll = $state(false);

  const detail = new Loader((signal) => query('lookup image', { source, key }, signal));
</script>

<Async loader={detail}>
  {#snippet children(card)}
    <div class="stack">
      {#if !withoutPicture}<div class="picture">
          <BoxedPhoto {card} {focus} {names} bold={[0, strongCount(card, 6)]} labels={card.classes ? 6 : 0} />
        </div>{/if}
      {#if card.captions.length > 0}
        <section class="captions small" aria-label="Captions">
          {#each card.captions.slice(0, showsAll ? undefined : CAPTIONS_SHOWN) as caption, index (index)}<p>
              {caption}
            </p>{/each}
          {#if card.captions.length > CAPTIONS_SHOWN && !showsAll}
            <div class="links">
              <button class="quiet" onclick={() => (showsAll = true)}>All {card.captionCount} captions</button>
            </div>
          {:else if card.captionCount > card.captions.length}
            <span class="muted">and {card.captionCount - card.captions.length} more</span>
          {/if}
        </section>
      {/if}
      <p class="mono muted">{card.key} <TagChips path={source.path} id={card.key} /></p>
      {#if actions}<div class="links">{@render actions(focus.selected)}</div>{/if}
    </div>
    {#if card.error}
      <ErrorNote error={{ code: 'corrupt', message: card.error, reason: card.error, place: {} }} />
    {:else}
      <Section title={counted(boxCountOf(card), 'box', 'boxes')}>
        <BoxTable {card} {names} {focus} tall={withoutPicture} />
      </Section>
    {/if}
    <NearestImages {source} key={card.key} row={focus.selected} {onchoose} />
    <Section title="Arrays"><ArrayList path={source.path} key={card.key} arrays={card.arrays} /></Section>
  {/snippet}
</Async>

<style>
  .links {
    margin-block: -4px;
  }
  .captions {
    display: grid;
    gap: 4px;
    overflow-wrap: anywhere;
  }
</style>
