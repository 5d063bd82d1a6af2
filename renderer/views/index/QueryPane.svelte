<!-- @component The query, and the ways to make it another part of the same photo. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { Question } from '../../../core/tools/browsing/questions.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import BoxTable from '../images/BoxTable.svelte';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { BoxFocus } from '../photos/boxes.svelte.ts';
  import QueryPhoto from './QueryPhoto.svelte';
  import type { Search } from './search.svelte.ts';
  import SubjectPane from './SubjectPane.svelte';

  interface Props {
    search: Search;
    question: Question;
    /** Of the question's photo. */
    preview: string;
    /** What the index's vectors are, if it is of an image DB. */
    pool?: string;
    onask(question: Question, preview?: string): void;
  }
  const { search, question, preview, pool, onask }: Props = $props();

  const focus = new BoxFocus();
  let isChoosing = $state(false);

  const { text, image, box, of } = $derived(question);
  const subject = $derived((text ?? image) === undefined ? search.found?.query : undefined);
  const card = $derived(pool ? subject?.card : undefined);

  $effect(() => {
    const row = focus.selected;
    if (row !== undefined) untrack(() => card && onask({ id: regionId(card.key, row), of }));
  });

  function choose(): void {
    [focus.selected, focus.hovered, isChoosing] = [undefined, undefined, true];
  }
</script>

<SubjectPane label="Query" title="Query" {search} {subject} note={image?.split(/[\\/]/).at(-1)}>
  {#snippet actions()}
    {#if box}<button class="quiet" onclick={() => onask({ image }, preview)}>Clear box</button>{/if}
    {#if card && pool === 'mean' && subject?.row !== undefined}
      <button class="quiet" onclick={() => onask({ id: card.key })}>Whole photo</button>
    {/if}
    {#if card}<button class="quiet" onclick={choose}>Regions…</button>{/if}
  {/snippet}
  {#if preview && image}
    <QueryPhoto
      {preview}
      used={search.read?.box ?? box?.split(',').map(Number)}
      onbox={(drawn) => onask({ image, box: drawn }, preview)}
    />
  {:else}
    <p class="words">{text === undefined ? (question.id ?? question.sample ?? '') : `“${text}”`}</p>
  {/if}
  {#if search.isReading}
    <p class="row small muted" role="status">
      <progress aria-label="Reading the query"></progress>
      <span class="clip">The model is reading the {image ? 'photo' : 'text'}</span>
    </p>
  {:else if preview && image}
    <p class="clip small muted">Drag a box to search with a part.</p>
  {/if}
</SubjectPane>
{#if isChoosing && card}
  <Dialog label="Regions of the query" width={800} onclose={() => (isChoosing = false)}>
    <div class="row">
      <h2 class="grow">Click a region to search with it</h2>
      <button onclick={() => (isChoosing = false)}>Done</button>
    </div>
    <div class="choice">
      <BoxedPhoto {card} {focus} names={search.names} labels={6} />
      <div><BoxTable {card} {focus} names={search.names} /></div>
    </div>
  </Dialog>
{/if}

<style>
  .words {
    flex: 1;
    overflow: hidden;
    font: var(--font-section);
    font-weight: 400;
    overflow-wrap: anywhere;
  }
  .small {
    flex: none;
  }
  progress {
    flex: none;
    width: 64px;
    height: 16px;
  }
  .choice {
    display: flex;
    gap: 16px;
    height: 56vh;
  }
  .choice > div {
    width: 260px;
  }
</style>
