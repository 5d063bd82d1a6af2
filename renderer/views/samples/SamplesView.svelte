<!-- @component A dataset: its samples in a grid, beside the filter panel or the sample that was clicked. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import { commandLine } from '../../../core/operations/spec.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FilterBar from '../../datasets/FilterBar.svelte';
  import Facts from '../../shared/Facts.svelte';
  import NoMatches from '../../shared/NoMatches.svelte';
  import TileSize, { TILE_COMMANDS, tileSize } from '../../shared/TileSize.svelte';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { saveSetting, setting } from '../../state/settings.ts';
  import { copyText } from '../../state/system.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { findSimilarSample, offerFindSimilar } from '../images/find-similar.ts';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import { facetsOf } from './filters/facets.ts';
  import FilterPanel from './filters/FilterPanel.svelte';
  import SampleDetail from './SampleDetail.svelte';
  import SampleGrid from './SampleGrid.svelte';
  import SampleSearch from './SampleSearch.svelte';
  import SortControl, { sortText, type Sort } from './SortControl.svelte';
  import ViewMenu from './ViewMenu.svelte';

  const { item, description, only, startKey }: ViewProps<DatasetDescription> = $props();

  /** From this width on, the panel and the inspector both fit beside the grid. */
  const DOCKS_FROM_PX = 1000;

  const view = viewState<{ scrolled: number; sort?: Sort }>({ scrolled: 0, sort: undefined }, { undoable: ['sort'] });
  /** The same for all datasets. */
  const look = $state({ boxes: true, filters: true, ...setting<object>('samples-look') });
  $effect(() => saveSetting('samples-look', { ...look }));
  let current = $state(untrack(() => startKey));
  let total = $state<number>();
  let isLoading = $state(true);
  let width = $state(0);

  const { path } = $derived(item);
  const scope = $derived(scopeAt(path));
  const facets = $derived(facetsOf(description));
  const sort = $derived(
    facets.some((facet) => facet.of === 'field' && facet.name === view.sort?.field) ? view.sort : undefined,
  );
  const set = $derived({ where: scope.where, ids: only?.ids, sort: sort && sortText(sort) });
  const isDocked = $derived(!layout.inspector || width >= DOCKS_FROM_PX);
  const showsFilters = $derived(look.filters && (isDocked || current === undefined));

  const commands = $derived([
    ...TILE_COMMANDS,
    ...(description.boxCount > 0
      ? [
          {
            id: 'tile-boxes',
            title: look.boxes ? 'Hide boxes' : 'Show boxes',
            shortcut: 'B',
            run: () => (look.boxes = !look.boxes),
          },
        ]
      : []),
  ]);
  const others = $derived([
    ...(only ? [] : [{ label: 'Copy as command', group: '', run: copyCommand }]),
    ...commands.map(({ title, run }) => ({ label: title, group: 'Grid', run })),
  ]);
  offerCommands(() => [
    ...commands,
    { id: 'filters', title: 'Show or hide the filters', shortcut: 'F', run: toggleFilters },
  ]);
  offerHidingBoxes();
  offerFindSimilar(
    () => current ?? scope.selected.at(-1),
    (id) => findSimilarSample(item, id),
  );

  function toggleFilters(): void {
    look.filters = !showsFilters;
    if (look.filters && !isDocked) current = undefined;
  }

  async function copyCommand(): Promise<void> {
    const spec = workbench.spec('dataset list');
    if (!spec) return;
    await copyText(commandLine(spec, { dataset: path, where: set.where, sort: set.sort }));
    workbench.announce('Copied the command that lists these samples');
  }
</script>

{#snippet panel()}<FilterPanel {scope} {description} ids={only?.ids} waits={isLoading} />{/snippet}

{#snippet side()}
  {#if current !== undefined}<SampleDetail {path} id={current} />{/if}
  <!-- It stays while a sample is shown, so as to come back where it was. -->
  {#if look.filters && !isDocked}<div class="filling" hidden={!showsFilters}>{@render panel()}</div>{/if}
{/snippet}

<DatasetFrame {item} hidesFilter selection={current !== undefined || (look.filters && !isDocked) ? side : undefined}>
  {#snippet overview()}<Facts facts={description.facts} stacked />{/snippet}
  <div class="body" bind:clientWidth={width}>
    {#if look.filters && isDocked}<div class="docked" data-pane tabindex="-1">{@render panel()}</div>{/if}
    <div class="samples">
      <div class="toolbar">
        <SampleSearch {scope} {description} />
        <span class="muted small count" role="status" data-sample-count>
          {#if total !== undefined}
            {#if total !== description.count}{formatCount(total)}<span class="whole">
                {` of ${formatCount(description.count)}`}
              </span> samples
            {:else}{counted(total, 'sample')}{/if}
          {/if}
        </span>
        <TileSize />
        <SortControl {facets} bind:sort={() => sort, (chosen) => (view.sort = chosen)} />
        <ViewMenu {scope} {others} bind:sort={() => sort, (chosen) => (view.sort = chosen)} />
        <button aria-pressed={showsFilters} title="Filters (F)" onclick={toggleFilters}>Filters</button>
      </div>
      <FilterBar {scope} />
      <SampleGrid
        {path}
        {set}
        size={tileSize()}
        boxes={look.boxes}
        field={sort?.field === 'id' ? undefined : sort?.field}
        bind:current
        bind:selected={scope.selected}
        bind:scrolled={view.scrolled}
        ontotal={(count) => (total = count)}
        onloading={(loading) => (isLoading = loading)}
      >
        {#snippet empty()}
          <NoMatches chips={scope.chips} whenUnfiltered="No samples." />
        {/snippet}
      </SampleGrid>
    </div>
  </div>
</DatasetFrame>

<style>
  .body {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .docked {
    flex: none;
    width: min(272px, 36%);
    border-right: 1px solid var(--line);
  }
  .samples {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: 0;
    container-type: inline-size;
  }
  .samples > :global([role='listbox']) {
    padding-inline: 12px 4px;
  }
  .filling {
    height: calc(100% + 32px);
    margin: -16px;
  }
  .toolbar > :global(button) {
    padding: 0 8px;
  }
  .count {
    white-space: nowrap;
  }
  [aria-pressed='true'] {
    border-color: var(--accent);
    background: var(--selected);
    color: var(--accent);
  }
  @container (width < 640px) {
    .toolbar > :global(input[type='range']),
    .whole {
      display: none;
    }
  }
</style>
