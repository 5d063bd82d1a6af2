<!-- @component A sample in a grid: its first photo, with tags and findings on it, and its caption. It fills its cell. -->
<script lang="ts" module>
  /** A narrower tile has no room for words. */
  const CAPTIONED_PX = 120;

  /** The height of a cell in a grid whose columns are at least this wide. */
  export function tileHeight(size: number): number {
    return size < CAPTIONED_PX ? size : Math.round(size * 0.8) + 44;
  }
</script>

<script lang="ts">
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';
  import { findingText } from './shown.ts';

  interface Props {
    path: string;
    sample: SampleCard;
    /** About how wide it is. */
    size?: number;
    boxes?: boolean;
    /** In the photo's corner, such as a score. */
    note?: string;
    /** With this, it has a checkbox. */
    checked?: boolean;
  }
  const { path, sample, size = 176, boxes = false, note, checked }: Props = $props();

  const { id, text, photoCount, finding, tags } = $derived(sample);
  /** Without a conversation's marks, which only say where its photos go. */
  const caption = $derived(text?.replaceAll('<image>', ' ').trim());
  const corner = $derived([note, photoCount > 1 && `${photoCount} photos`].filter(Boolean).join(' · '));
</script>

<div class={['tile small', { out: tags.includes(LEFT_OUT_TAG) }]} title={caption ? `${caption}\n${id}` : id}>
  <div class="photo">
    {#if photoCount > 0}
      <SamplePhoto {path} {id} size={size * 1.2} boxes={boxes ? sample.boxes : undefined} />
    {:else}
      <p class="words">{caption || 'No photo or text'}</p>
    {/if}
    {#if corner}<span class="corner clip">{corner}</span>{/if}
    {#if checked !== undefined}<span class={['check', { checked }]} data-mark aria-hidden="true"></span>{/if}
    {#if finding || tags.length > 0}
      <div class="marks">
        {#if finding}<span class={['finding clip', finding.kind]}>{findingText(finding)}</span>{/if}
        <TagChips names={tags} />
      </div>
    {/if}
  </div>
  {#if size >= CAPTIONED_PX}
    {#if caption && photoCount > 0}<p class="caption">{caption}</p>{:else}<p class="caption muted">{id}</p>{/if}
  {:else}
    <span class="unseen">{caption || id}</span>
  {/if}
</div>

<style>
  .tile {
    display: flex;
    flex-direction: column;
    gap: 4px;
    height: 100%;
    padding: 4px;
  }
  .photo {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: hidden;
    border-radius: var(--radius);
    background: var(--panel);
  }
  .out :global(img) {
    opacity: 0.35;
  }
  .words {
    padding: 8px;
    overflow-wrap: anywhere;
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
  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
  }
  .corner,
  .finding {
    padding: 0 4px;
    border-radius: var(--radius);
    background: var(--raised);
    font: var(--font-badge);
  }
  .corner {
    position: absolute;
    top: 4px;
    right: 4px;
    max-width: calc(100% - 32px);
  }
  .marks {
    position: absolute;
    inset: auto 4px 4px;
    display: flex;
    flex-wrap: wrap;
    gap: 2px;
    max-height: 34px;
    overflow: hidden;
  }
  .finding {
    color: var(--danger);
  }
  .duplicate {
    color: var(--warn);
  }
  .check {
    position: absolute;
    top: 0;
    left: 0;
    padding: 4px;
    visibility: hidden;
  }
  .check::before {
    display: block;
    width: 16px;
    height: 16px;
    border: 1px solid var(--control);
    border-radius: var(--radius);
    background: var(--raised);
    color: var(--on-accent);
    text-align: center;
    content: '';
  }
  .checked::before {
    border-color: var(--accent);
    background: var(--accent);
    content: '✓';
  }
  .tile:hover .check,
  .checked {
    visibility: visible;
  }
</style>
