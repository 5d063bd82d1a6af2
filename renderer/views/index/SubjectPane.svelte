<!-- @component One half of the comparison: a heading, the crop and the whole photo, and the text. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import Facts from '../../shared/Facts.svelte';
  import { metadataFacts } from '../images/metadata-facts.ts';
  import type { Search } from './search.svelte.ts';
  import { captionOf, classOf, hasCrop, hasPicture, nameOf } from '../images/subject-words.ts';
  import SubjectPhoto from '../images/SubjectPhoto.svelte';

  interface Props {
    label: string;
    title: string;
    search: Search;
    subject?: Subject;
    /** After the title and the class. */
    note?: string;
    actions?: Snippet;
    /** In place of a subject. */
    children?: Snippet;
  }
  const { label, title, search, subject, note, actions, children }: Props = $props();

  let width = $state(0);

  const { dataset, names } = $derived(search);
  const className = $derived(subject && classOf(subject, names));
</script>

<section aria-label={label} bind:clientWidth={width}>
  <div class="row head">
    <p class="clip grow">
      <strong>{title}</strong>
      {#if className}<span title="Model-labelled">· {className}</span>{/if}
      {#if note}<span class="muted">· {note}</span>{/if}
    </p>
    {@render actions?.()}
  </div>
  {#if subject}
    {const caption = $derived(captionOf(subject))}
    {#if hasPicture(subject)}
      <div class="photos">
        {#if hasCrop(subject)}<div><SubjectPhoto {subject} {dataset} size={width / 3} cropped /></div>{/if}
        <div class="whole"><SubjectPhoto {subject} {dataset} size={width} /></div>
      </div>
      <p class={['clip small caption', { muted: !caption }]} title={caption}>{caption ?? nameOf(subject)}</p>
    {:else}
      <div class="words stack">
        {#if caption}<p class="large">{caption}</p>{/if}
        <p class={caption ? 'mono muted' : 'large'}>{nameOf(subject)}</p>
        {#if !caption}<Facts facts={metadataFacts(subject)} />{/if}
      </div>
    {/if}
  {:else}
    {@render children?.()}
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 4px;
    min-width: 0;
  }
  .head {
    flex: none;
    gap: 0;
    height: 24px;
  }
  .photos {
    display: flex;
    flex: 1;
    gap: 4px;
  }
  .photos > div {
    position: relative;
    flex: 1;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--hover);
  }
  .photos > .whole {
    flex: 2;
  }
  .caption {
    flex: none;
  }
  .words {
    gap: 4px;
    overflow: hidden;
    overflow-wrap: anywhere;
  }
  .large {
    font: var(--font-section);
    font-weight: 400;
  }
</style>
