<!-- @component A hit in a grid. A region shows its crop, and under the pointer its whole photo. It fills its cell. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import { metadataFacts } from '../images/metadata-facts.ts';
  import { captionOf, classOf, hasCrop, hasPicture, nameOf, scoreText } from '../images/subject-words.ts';
  import SubjectPhoto from '../images/SubjectPhoto.svelte';

  interface Props {
    hit: Subject & { score?: number };
    rank: number;
    dataset?: string;
    names: readonly string[];
    /** Whether its grid has pictures. */
    pictured: boolean;
    marks: Snippet;
  }
  const { hit, rank, dataset, names, pictured, marks }: Props = $props();

  const FIELDS_SHOWN = 2;
  let isHovered = $state(false);

  const [label, caption] = $derived([classOf(hit, names), captionOf(hit)]);
</script>

<div
  class={['tile small', { pictured }]}
  role="presentation"
  data-hit={hit.id}
  title={[caption, nameOf(hit)].filter(Boolean).join('\n')}
  onpointermove={() => (isHovered = true)}
  onpointerleave={() => (isHovered = false)}
>
  {#if pictured}
    <div class="photo">
      {#if hasPicture(hit)}<SubjectPhoto subject={hit} {dataset} size={180} cropped={!isHovered && hasCrop(hit)} />{/if}
      {#if hit.score !== undefined}<span class="rank">{rank}</span>{/if}
      <div class="marks">{@render marks()}</div>
    </div>
  {/if}
  {#if hit.score !== undefined || label || !pictured}
    <div class="row line">
      {#if hit.score !== undefined && !pictured}<span class="muted">{rank}</span>{/if}
      {#if label ?? !pictured}<strong class={['clip', { grow: !pictured }]}>{label ?? nameOf(hit)}</strong>{/if}
      {#if !pictured}{@render marks()}{/if}
      {#if hit.score !== undefined}<span class="muted">{scoreText(hit.score)}</span>{/if}
    </div>
  {/if}
  {#if label === undefined && (caption || pictured)}
    <p class={['caption', { muted: !caption }]}>{caption ?? nameOf(hit)}</p>
  {:else if !pictured}
    {#each metadataFacts(hit).slice(0, FIELDS_SHOWN) as [name, value] (name)}
      <p class="clip"><span class="muted">{name}</span> {value}</p>
    {/each}
  {/if}
</div>

<style>
  .tile {
    display: flex;
    flex-direction: column;
    gap: 2px;
    height: 100%;
    padding: 4px 8px;
    border-bottom: 1px solid var(--line);
  }
  .pictured {
    padding: 4px;
    border: 0;
  }
  .photo {
    position: relative;
    flex: 1;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--panel);
  }
  .marks {
    position: absolute;
    inset: auto 4px 4px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px;
  }
  .rank {
    position: absolute;
    top: 0;
    left: 0;
    padding: 0 4px;
    border-bottom-right-radius: var(--radius);
    background: var(--panel);
    font: var(--font-badge);
  }
  .line {
    gap: 6px;
  }
  .caption {
    display: -webkit-box;
    flex: none;
    height: 32px;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
</style>
