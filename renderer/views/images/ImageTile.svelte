<!-- @component An image or one of its regions, in the grid. -->
<script lang="ts" module>
  export type Drawn = 'strong' | 'all' | 'none';
</script>

<script lang="ts">
  import { regionId } from '../../../core/data/images/region-id.ts';
  import type { ImageTile } from '../../../core/tools/browsing/image-list.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { boxCountOf, labelOf, rowsOfClass, strongCount } from '../photos/boxes.svelte.ts';

  interface Props {
    path: string;
    tile: ImageTile;
    names: readonly string[];
    /** Which boxes an image's tile draws, and of which class. */
    drawn: Drawn;
    label?: number;
    /** Around a region, as a share of its size. */
    padding: number;
    /** One of its samples is selected. */
    isShared: boolean;
  }
  const { path, tile: card, names, drawn, label, padding, isShared }: Props = $props();

  const MOST_STRONG = 5;
  const MOST_LABELS = 2;
  const most = $derived(
    { strong: label === undefined ? strongCount(card, MOST_STRONG) : Infinity, all: Infinity, none: 0 }[drawn],
  );
  const { row, key, error } = $derived(card);
  const id = $derived(regionId(key, row));
  const line = $derived.by(() => {
    if (error) return `✕ ${error}`;
    if (row === undefined) return card.captions[0];
    if (row >= boxCountOf(card)) return 'Counted, but not stored';
    return `${labelOf(card, row, names)} ${card.confidences?.[row].toFixed(2) ?? ''}`;
  });
</script>

<div
  class={['tile small', { isShared }]}
  title={[line, id].filter(Boolean).join('\n')}
  data-key={id}
  data-shared={isShared || undefined}
>
  {#if row === undefined}
    <BoxedPhoto
      {card}
      {most}
      {names}
      labels={card.classes ? MOST_LABELS : 0}
      rows={label === undefined ? undefined : rowsOfClass(card, label).slice(0, most)}
    />
  {:else}
    <BoxedPhoto {card} rows={[row]} crop={card.photo && row < boxCountOf(card) ? { row, padding } : undefined} />
  {/if}
  <div class="tags"><TagChips {path} id={key} /></div>
  {#if line}<span class={['clip', { error }]}>{line}</span>{:else}<span class="mono muted">
      <MiddleClip text={id} />
    </span>{/if}
</div>

<style>
  .tile {
    position: relative;
    display: flex;
    flex-direction: column;
    gap: 2px;
    height: 100%;
    padding: 4px;
  }
  .isShared {
    background: var(--selected);
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  .tags {
    position: absolute;
    inset: auto 8px 26px;
    overflow: hidden;
    white-space: nowrap;
  }
  span {
    flex: none;
  }
  .error {
    color: var(--danger);
  }
</style>
