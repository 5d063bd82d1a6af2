<!-- @component What a point stands for: its photo, its text and its tags. It fills its cell. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { PointCard } from '../../../core/tools/browsing/map/meanings.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';

  /** `holder` has the tags: the dataset, a loose map's DB, or the map itself. */
  const { point, holder, lines = 2 }: { point: PointCard; holder: string; lines?: number } = $props();

  const { id, of, card, row, text, record } = $derived(point);
  const hasPhoto = $derived(card !== undefined || of?.photo !== undefined);
</script>

<div class="tile small" title={text ? `${text}\n${id}` : id}>
  {#if hasPhoto}
    <div class="photo">
      {#if card}<PlainPhoto {card} {row} />{:else if of}<SamplePhoto
          path={holder}
          id={of.sample}
          photo={of.photo}
          size={200}
        />{/if}
    </div>
  {/if}
  <p class={{ muted: !text }} style:-webkit-line-clamp={lines}>
    <TagChips path={holder} id={record} names={of?.tags} />{#if of?.others}<span class="muted">
        {counted(of.others + 1, 'sample')}:&nbsp;
      </span>{/if}{text || id}
  </p>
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
    display: flex;
    flex: none;
    height: var(--photo-height);
    overflow: hidden;
    border-radius: var(--radius);
  }
  p {
    display: -webkit-box;
    overflow: hidden;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
  }
</style>
