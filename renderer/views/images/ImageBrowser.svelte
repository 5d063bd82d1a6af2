<!-- @component An image DB's images or regions, with their filters and the inspector. -->
<script lang="ts">
  import { tick, untrack, type Snippet } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { ImageDbDescription } from '../../../core/data/images/describe.ts';
  import type { Span } from '../../../core/tools/browsing/filtered-page.ts';
  import type { ImageTile as Tile } from '../../../core/tools/browsing/image-list.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { Attached } from '../../selections/attached.svelte.ts';
  import OnlySelected from '../../selections/OnlySelected.svelte';
  import FilterChips, { spanChips } from '../../shared/FilterChips.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import NoMatches from '../../shared/NoMatches.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import Popover from '../../shared/Popover.svelte';
  import SearchField from '../../shared/SearchField.svelte';
  import Slider from '../../shared/Slider.svelte';
  import TileSize, { TILE_COMMANDS, tileSize } from '../../shared/TileSize.svelte';
  import { query } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import AttachedNote from '../../selections/AttachedNote.svelte';
  import { BoxFocus, className } from '../photos/boxes.svelte.ts';
  import { ClassNames } from '../photos/class-names.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import { imageSourceOf } from './image-source.ts';
  import ImageComparison from './ImageComparison.svelte';
  import ImageDetail from './ImageDetail.svelte';
  import ImageOverview from './ImageOverview.svelte';
  import ImageTile, { type Drawn } from './ImageTile.svelte';
  import LabelSelect from './LabelSelect.svelte';
  import LargeImage from './LargeImage.svelte';
  import { findSimilar, offerFindSimilar } from './find-similar.ts';

  type Props = ViewProps<ImageDbDescription> & { regions: boolean; modes: Snippet };
  const { item, description, startKey, only, regions, modes }: Props = $props();

  const view = viewState(
    {
      search: '',
      label: undefined as number | undefined,
      boxes: undefined as Span | undefined,
      /** The image in the inspector, and the region through which it was reached. */
      shown: untrack(() => (startKey === undefined ? undefined : { key: startKey })) as
        Pick<Tile, 'key' | 'row'> | undefined,
      large: false,
      drawnBoxes: 'strong' as Drawn,
      charted: false,
      padding: 20,
      scrolled: 0,
    },
    { undoable: ['search', 'label', 'boxes'] },
  );
  const attached = new Attached(() => item);
  // The selection is the dataset's, which may have changed since this view was left.
  untrack(() => attached.scope && startKey === undefined && (view.shown = undefined));
  const focus = new BoxFocus();
  let grid = $state<PagedGrid<Tile>>();
  let marked = $state.raw<string[]>([]);

  const key = $derived(view.shown?.key);
  const large = $derived(view.large && key !== undefined);
  const size = $derived(Math.round(tileSize() * (regions ? 0.75 : 1)));
  const source = $derived(imageSourceOf(item));
  const filter = $derived({
    key: view.search.trim() || undefined,
    label: view.label,
    boxes: view.boxes,
    ids: only?.ids,
    within: attached.within,
  });
  const pager = new Pager<Tile>(() => {
    const list = { source, filter, regions };
    return (range, signal) => query('lookup images', { ...list, ...range }, signal);
  });
  // After the pager, so that the engine answers for the first page first.
  const classes = new ClassNames(untrack(() => item.path));
  const { names } = $derived(classes);
  const chips = $derived([
    ...(filter.key ? [{ label: `key has “${filter.key}”`, remove: () => (view.search = '') }] : []),
    ...(view.label === undefined
      ? []
      : [{ label: className(names, view.label), remove: () => (view.label = undefined) }]),
    ...spanChips(view.boxes, 'boxes', () => (view.boxes = undefined)),
  ]);
  const isNarrowed = $derived(chips.length > 0 || only !== undefined);
  const isFiltered = $derived(isNarrowed || filter.within !== undefined);
  const imageCount = $derived(pager.tally?.reduce((sum, [, count]) => sum + count, 0) ?? description.count);
  const count = $derived.by(() => {
    const images = `${isFiltered ? `${formatCount(imageCount)} of ` : ''}${counted(description.count, 'image')}`;
    return regions ? `${counted(pager.total ?? 0, 'region')} in ${images}` : images;
  });
  const records = $derived({
    selected: marked.length > 0 || key === undefined ? marked : [key],
    filtered: isNarrowed
      ? {
          count: imageCount,
          ids: () => query('lookup image keys', { path: item.path, filter }),
        }
      : undefined,
    clear: () => ([marked, view.shown] = [[], undefined]),
  });

  offerCommands(() => TILE_COMMANDS);
  offerFindSimilar(
    () => key,
    (shown) => findSimilar(item, shown, focus.selected),
  );
  $effect(() => {
    [focus.selected, focus.hovered] = [view.shown?.row, undefined];
  });

  async function closeLarge(): Promise<void> {
    view.large = false;
    await tick();
    grid?.focus();
  }

  function visit(neighbour: string): void {
    navigation.markStep();
    view.shown = { key: neighbour };
  }
</script>

{#snippet selection()}
  {#if marked.length > 1}
    <ImageComparison {source} keys={marked} {names} />
  {:else if key !== undefined}
    <ImageDetail {source} {key} {names} {focus} withoutPicture={large} onchoose={visit}>
      {#snippet actions()}
        {#if !large}<button class="quiet" title="Enter" onclick={() => (view.large = true)}>Enlarge</button>{/if}
      {/snippet}
    </ImageDetail>
  {/if}
{/snippet}

<DatasetFrame {item} {records} selection={key !== undefined || marked.length > 1 ? selection : undefined}>
  <div class="body">
    <div class="body" inert={large}>
      <AttachedNote {attached} />
      <div class="toolbar">
        {@render modes()}
        <SearchField label="Find a key" bind:value={view.search} />
        <LabelSelect {classes} bind:value={view.label} />
      </div>
      {#if view.charted && description.boxes.max > description.boxes.min}
        {const isSampled = $derived(description.boxesSampled < description.count)}
        <div class="chart">
          <Histogram
            histogram={description.boxes}
            label="Boxes per image{isSampled ? ', sampled' : ''}"
            unit="images"
            height={40}
            brushed={view.boxes}
            matches={isFiltered && !isSampled ? pager.tally : undefined}
            onbrush={(span) => (view.boxes = span)}
          />
        </div>
      {/if}
      <div class="row count">
        <FilterChips {count} {chips} searched={pager.searched} />
        {#if records.selected.length === 0 && !only}<OnlySelected {attached} />{/if}
        <TileSize />
        <Popover quiet label="Display">
          {#if !regions}
            <select aria-label="Boxes on each tile" bind:value={view.drawnBoxes}>
              <option value="strong">The strongest boxes</option>
              <option value="all">All boxes</option>
              <option value="none">No boxes</option>
            </select>
          {:else if source.photos}
            <Slider label="Padding %" max={100} bind:value={view.padding} />
          {/if}
          {#if description.boxes.max > description.boxes.min}
            <label class="row"><input type="checkbox" bind:checked={view.charted} />Chart of boxes per image</label>
          {/if}
        </Popover>
      </div>
      <div class="body grid">
        <PagedGrid
          {pager}
          label={regions ? 'Regions' : 'Images'}
          cellWidth={size}
          cellHeight={Math.round(size * 0.75) + 28}
          listName={JSON.stringify([regions, filter.key, filter.label, filter.boxes, filter.within])}
          idOf={(tile) => tile.key}
          isSelected={(tile) => tile.key === key && tile.row === view.shown?.row}
          onopen={() => (view.large = true)}
          bind:this={grid}
          bind:marked
          bind:scrolled={view.scrolled}
          bind:selected={
            (): Tile | undefined => undefined, (tile) => (view.shown = tile && { key: tile.key, row: tile.row })
          }
        >
          {#snippet cell(tile)}
            <ImageTile
              path={item.path}
              {tile}
              {names}
              drawn={view.drawnBoxes}
              isShared={attached.isSelected(tile.samples)}
              label={view.label}
              padding={view.padding / 100}
            />
          {/snippet}
          {#snippet empty()}
            <NoMatches
              chips={[...attached.chips, ...chips]}
              whenUnfiltered="This image DB holds {only ? 'none of these' : 'no'} images."
            />
          {/snippet}
        </PagedGrid>
      </div>
    </div>
    {#if large && key !== undefined}
      <LargeImage {source} {key} {names} {focus} onstep={(by) => grid?.step(by)} onclose={closeLarge} />
    {/if}
  </div>
  {#snippet overview()}<ImageOverview {item} {description} {classes} />{/snippet}
</DatasetFrame>

<style>
  .body {
    position: relative;
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .toolbar {
    flex-wrap: nowrap;
  }
  .chart {
    padding: 4px 16px 0;
  }
  .count {
    flex: none;
    height: 28px;
    padding: 4px 8px 0 16px;
  }
  .grid {
    padding: 0 12px;
  }
</style>
