<!-- @component A few images with the boxes on both sides of a rule's cut. One can be enlarged. -->
<script lang="ts">
  import { countBoxes } from '../../../core/data/images/box-rule.ts';
  import type { BoxRule } from '../../../core/data/images/variants.ts';
  import type { Preview } from '../../../core/tools/browsing/threshold-sample.ts';
  import { photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { BoxFocus } from '../photos/boxes.svelte.ts';

  interface Props {
    item: CatalogItem;
    previews: Preview[];
    rule: BoxRule;
    names: readonly string[];
  }
  const { item, previews, rule, names }: Props = $props();

  /** On each side of the cut, these many boxes stand out. */
  const NEAR_CUT = 3;
  const LEAST_TILE = { width: 168, height: 140 };
  const view = viewState({ drawn: 'Near the cut' as 'Near the cut' | 'All boxes' });
  const focus = new BoxFocus();
  let first = $state(0);
  let enlarged = $state<number>();
  let width = $state(0);
  let height = $state(0);

  const isLarge = $derived(enlarged !== undefined);
  const fitting = (room: number, least: number, most: number): number =>
    isLarge ? 1 : Math.max(1, Math.min(most, Math.floor(room / least)));
  const columns = $derived(fitting(width, LEAST_TILE.width, 3));
  const rows = $derived(fitting(height, LEAST_TILE.height, 2));
  const start = $derived(enlarged ?? first);

  function others(): void {
    const next = start + columns * rows < previews.length ? start + columns * rows : 0;
    if (isLarge) enlarged = next;
    else first = next;
    focus.selected = undefined;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Escape' || !isLarge) return;
    enlarged = undefined;
    event.preventDefault();
  }
</script>

<svelte:document {onkeydown} />
<ul
  aria-label="Previews"
  data-large={isLarge || undefined}
  style:grid-template="repeat({rows}, minmax(0, 1fr)) / repeat({columns}, minmax(0, 1fr))"
  bind:clientWidth={width}
  bind:clientHeight={height}
>
  {#each previews.slice(start, start + columns * rows) as card, place (card.key)}
    {const kept = $derived(countBoxes(card.scores, card.storedAs, rule))}
    {const stored = $derived(card.scores.length)}
    {const cut = $derived(Math.min(kept, stored))}
    {const bold = $derived<[number, number] | undefined>(
      view.drawn === 'All boxes' ? undefined : [cut - NEAR_CUT, cut + NEAR_CUT],
    )}
    <li class="small">
      {#if isLarge}
        <BoxedPhoto {card} {kept} {bold} {names} {focus} labels={2 * NEAR_CUT} />
      {:else}
        <button class="plain" aria-label="Enlarge {card.key}" onclick={() => (enlarged = start + place)}>
          <BoxedPhoto {card} {kept} {bold} />
        </button>
      {/if}
      <span class="row caption">
        <span data-kept={kept} class={{ short: kept > stored }}>{kept > stored ? '▲ ' : ''}{kept} of {stored}</span>
        <span class="mono muted clip"><MiddleClip text={card.key} /></span>
      </span>
    </li>
  {/each}
</ul>
<div class="row small foot">
  <Switch label="Boxes that stand out" choices={['Near the cut', 'All boxes']} bind:value={view.drawn} />
  <span class="row grow muted legend"><i></i>Kept <i class="dropped"></i>Dropped</span>
  {#if !photosOf(item)}
    <button class="quiet" onclick={() => workbench.attachPhotos(item.path)}>Attach photos…</button>
  {/if}
  {#if isLarge}<button class="quiet" title="Esc" onclick={() => (enlarged = undefined)}>Show several</button>{/if}
  {#if previews.length > columns * rows}
    <button class="quiet" onclick={others}>{isLarge ? 'Next image' : 'Other images'}</button>
  {/if}
</div>

<style>
  ul {
    display: grid;
    flex: 1;
    gap: 8px 16px;
    min-height: 140px;
    padding: 8px 16px 0;
  }
  li {
    display: flex;
    flex-direction: column;
    gap: 2px;
    contain: strict;
  }
  li > button.plain {
    display: flex;
    flex: 1;
    align-items: stretch;
    min-height: 0;
    cursor: zoom-in;
  }
  .caption {
    justify-content: center;
    padding: 0 12px;
    white-space: nowrap;
  }
  .short {
    color: var(--warn);
  }
  .foot {
    flex: none;
    flex-wrap: wrap;
    gap: 0 8px;
    padding: 4px 8px 4px 16px;
  }
  .legend {
    gap: 4px;
    min-width: max-content;
  }
  i {
    width: 14px;
    margin-left: 4px;
    border-top: 3px solid var(--box-1);
  }
  .dropped {
    border-top: 3px dashed var(--box-5);
  }
</style>
