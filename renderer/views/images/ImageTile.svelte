<!-- @component An image or one of its regions, in the grid. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { ImageTile } from '../../../core/tools/browsing/image-list.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { boxCountOf, labelOf, rowsOfClass } from '../photos/boxes.svelte.ts';

  interface Props {
    path: string;
    tile: ImageTile;
    names: readonly string[];
    /** How many boxes an image's tile draws, and of which class. */
    most: number;
    label?: number;
    /** Around a region, as a share of its size. */
    padding: number;
  }
  const { path, tile: card, names, most, label, padding }: Props = $props();

  const { row, key, error } = $derived(card);
  const line = $derived.by(() => {
    if (error) return `✕ ${error}`;
    if (row === undefined) return card.captions[0] ?? counted(boxCountOf(card), 'box', 'boxes');
    if (row >= boxCountOf(card)) return 'Counted, but not stored';
    return `${labelOf(card, row, names)} ${card.confidences?.[row].toFixed(3) ?? ''}`;
  });
</script>

<div class="tile small">
  {#if row === undefined}
    <BoxedPhoto {card} {most} rows={label === undefined ? undefined : rowsOfClass(card, label).slice(0, most)} />
  {:else}
    <BoxedPhoto {card} rows={[row]} crop={card.photo && row < boxCountOf(card) ? { row, padding } : undefined} />
  {/if}
  <span class="mono muted"><MiddleClip text={regionId(key, row)} /></span>
  <span class={['clip', { error }]} title={line}><TagChips {path} id={key} />{line}</span>
</div>

<style>
  .tile {
    display: flex;
    flex-direction: column;
    gap: 2px;
    height: 100%;
    padding: 8px;
  }
  .error {
    color: var(--danger);
  }
</style>
