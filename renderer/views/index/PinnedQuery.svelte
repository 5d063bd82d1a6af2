<!-- @component The query, above its hits. An image opens out, so that one of its regions can be the next. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { Question } from '../../../core/tools/browsing/neighbours.ts';
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import BoxTable from '../images/BoxTable.svelte';
  import { metadataFacts } from '../images/metadata-facts.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { BoxFocus } from '../photos/boxes.svelte.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import { showPreview } from './query-photo.ts';

  interface Props {
    question: Question;
    /** Of the question's photo. */
    preview: string;
    /** What an id stands for, once that is known. */
    subject?: Subject;
    /** What the index's vectors are, if it is of an image DB. */
    pool?: string;
    names: readonly string[];
    onask(question: Question): void;
  }
  const { question, preview, subject, pool, names, onask }: Props = $props();

  const focus = new BoxFocus();
  let choosing = $state(false);

  const card = $derived(subject?.card);
  const row = $derived(subject?.row);
  const id = $derived(question.id ?? subject?.id);
  const caption = $derived(
    subject &&
      (subject.text ??
        card?.captions[0] ??
        metadataFacts(subject)
          .map((pair) => pair.join(' '))
          .join(', ')),
  );

  $effect(() => {
    const chosen = focus.selected;
    if (chosen !== undefined) untrack(() => card && onask({ id: regionId(card.key, chosen) }));
  });
  // A query from elsewhere leaves no box of the last one selected.
  $effect(() => {
    if (id !== untrack(() => card && regionId(card.key, focus.selected))) focus.selected = undefined;
  });
</script>

<section class={['row', { choosing: choosing && card }]} aria-label="Query">
  {#if card && choosing}
    <div class="picture"><BoxedPhoto {card} {focus} {names} labels={6} /></div>
  {:else if card}
    <div class="picture">
      <PlainPhoto {card} {row} />
    </div>
  {:else if preview}
    <img class="picture" alt="The query" {@attach showPreview(preview)} />
  {/if}
  <div class="grow stack">
    {#if card && choosing}
      <div class="row">
        <p class="grow">Click a box to search with it.</p>
        <button class="quiet" onclick={() => (choosing = false)}>Done</button>
      </div>
      <BoxTable {card} {names} {focus} />
    {:else}
      <div>
        <p class="clip">
          <span class="muted">Nearest to</span>
          {#if question.text}<strong>“{question.text}”</strong>{:else}<span class="mono">
              {question.image ?? id}
            </span>{/if}
        </p>
        {#if caption}<p class="clip" title={caption}>{caption}</p>{/if}
      </div>
      {#if card && subject?.imageDb}
        {const imageDb = $derived(subject.imageDb)}
        <div class="links">
          {#if pool}<button class="quiet" onclick={() => (choosing = true)}>Choose a region…</button>{/if}
          {#if pool === 'mean' && row !== undefined}
            <button class="quiet" onclick={() => onask({ id: card.key })}>Use the whole image</button>
          {/if}
          <button class="quiet" onclick={() => navigation.openDataset(imageDb, card.key)}>Go to the image</button>
        </div>
      {/if}
    {/if}
  </div>
</section>

<style>
  section {
    flex: none;
    gap: 16px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .picture {
    flex: none;
    width: 112px;
    height: 84px;
    object-fit: contain;
  }
  .choosing .picture {
    width: 50%;
    height: 260px;
  }
</style>
