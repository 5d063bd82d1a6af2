<!-- @component A map with its colours, search and legend, and its selection in the inspector. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { Description } from '../../../core/data/kind.ts';
  import type { MapAddress, MapPicture } from '../../../core/tools/browsing/map/browsed-map.ts';
  import type { PointCard } from '../../../core/tools/browsing/map/meanings.ts';
  import { maskWhere, sizeOf, unpackMask, type Mask } from '../../../core/tools/browsing/map/point-set.ts';
  import type { SampleSet } from '../../../core/tools/browsing/sample-sets.ts';
  import type { CatalogItem } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import type { Records } from '../../selections/records.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import SearchField from '../../shared/SearchField.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { catalogImages } from '../images/image-source.ts';
  import { findSimilar, findSimilarSample, offerFindSimilar } from '../images/find-similar.ts';
  import { MapColours } from './map-colours.svelte.ts';
  import { MapSelection, MOST_SHARED, type Combining } from './map-selection.svelte.ts';
  import MapCanvas from './MapCanvas.svelte';
  import MapLegend from './MapLegend.svelte';
  import PointGrid from './PointGrid.svelte';
  import PointPreview from './PointPreview.svelte';

  const { item, description, map }: { item: CatalogItem; description: Description; map: MapPicture } = $props();

  const TYPING_MS = 200;
  const view = viewState({ search: '', drag: 'Select' as 'Select' | 'Move' });
  let current = $state.raw<PointCard>();

  const path = $derived(item.path);
  const count = $derived(map.positions.length / 2);
  const scope = $derived(map.unlinked === undefined ? workbench.scopeOf(item) : undefined);
  /** As a text, so that other changes of the catalog load nothing anew. */
  const addressText = $derived(
    JSON.stringify({
      path,
      dataset: scope?.path,
      images: catalogImages(),
      textDbs: workbench.itemsOf('text-db').map((db) => db.path),
    }),
  );
  const address = $derived(JSON.parse(addressText) as MapAddress);
  const about = new Loader((signal) => (void scope?.revision, query('lookup map overview', address, signal)));
  const noun = $derived(about.value?.noun ?? 'point');
  const home = $derived(workbench.item(about.value?.home ?? ''));
  const holder = $derived(scope?.path ?? home?.path ?? path);
  const names = new Loader((signal) => query('lookup map labels', address, signal));

  function pointsOf(set: SampleSet | undefined, signal: AbortSignal): Promise<Mask> | undefined {
    if (!scope || !set) return undefined;
    return query('lookup map samples', { path, dataset: scope.path, ...set }, signal).then((packed) =>
      unpackMask(packed, count),
    );
  }
  const kept = new Loader((signal) =>
    pointsOf(scope?.where ? (void scope.revision, { where: scope.where }) : undefined, signal),
  );
  const search = $derived(view.search.trim());
  const hits = new Loader((signal) => {
    if (!search) return pointsOf(scope?.hits.length ? { ids: [...scope.hits] } : undefined, signal);
    const asked = { ...address, search };
    return new Promise((resolve) => setTimeout(resolve, TYPING_MS))
      .then(() => query('lookup map search', asked, signal))
      .then((packed) => unpackMask(packed, count));
  });
  const marked = $derived.by(() => {
    const [found, among] = [hits.value, kept.value];
    return found && among ? maskWhere(count, (point) => found[point] & among[point]) : found;
  });
  const markedCount = $derived(marked && sizeOf(marked));

  const selection = new MapSelection(() => ({ address, count, scope, kept: kept.value }));
  const { mask, points, behind } = $derived(selection);
  const only = $derived(points.length === 1 ? points[0] : undefined);
  const nearest = new Loader((signal) =>
    only === undefined ? undefined : query('lookup map neighbours', { path, point: only }, signal),
  );
  const neighbours = $derived(only === undefined || nearest.loading ? [] : (nearest.value ?? []));
  const listed = $derived(only === undefined ? points : Uint32Array.of(only, ...neighbours));
  $effect(() => void (points && untrack(() => (current = undefined))));

  const colours = new MapColours(() => ({
    address,
    holder,
    scope,
    overview: about.value,
    names: names.value?.names,
    isSelecting: mask !== undefined,
  }));
  const chosenEntries = $derived.by(() => {
    const [selected, among, { codes, entries } = { codes: [], entries: [] }] = [mask, kept.value, colours.colouring];
    const [isIn, isOut] = [new Uint8Array(entries.length), new Uint8Array(entries.length)];
    for (let point = 0; selected && point < codes.length; point++) {
      if (!among || among[point]) (selected[point] ? isIn : isOut)[codes[point]] = 1;
    }
    return entries.map((_, code) => isIn[code] > isOut[code]);
  });

  const records = $derived.by((): Records => {
    const clear = (): void => selection.select(undefined);
    if (!scope && workbench.scopeOf(item)) return { selected: behind?.ids, onlySelected: true, noun, clear };
    const isHeldHere = mask && (!scope || (behind && !behind.ids));
    const held = { count: behind?.count ?? points.length, ids: () => selection.ids(), isSelection: true };
    return {
      of: home,
      noun: scope ? 'sample' : home ? undefined : noun,
      filtered: isHeldHere ? held : undefined,
      clear,
    };
  });
  const caution = $derived(
    [
      map.caution,
      map.unlinked && `This map ${map.unlinked}, so the dataset's filter, selection and tags do not reach it.`,
    ]
      .filter(Boolean)
      .join(' '),
  );
  const failed = $derived([about, kept, hits, colours.loader, names].find(({ error }) => error));

  const dataset = $derived(scope && workbench.ownerOf(item));
  offerFindSimilar(
    () => {
      const lone = behind?.ids && only !== undefined ? behind.ids[0] : undefined;
      return (dataset ? current?.of?.sample : home && current?.record) ?? ((dataset ?? home) && lone);
    },
    (id) => (dataset ? findSimilarSample(dataset, id) : home && findSimilar(home, id)),
  );

  function onpick(point: number | undefined, how: Combining): void {
    selection.selectPoints(point === undefined ? [] : [point], how === 'add' && mask?.[point ?? -1] ? 'remove' : how);
  }

  function chooseEntry(code: number, adds: boolean): void {
    const codes = colours.colouring?.codes ?? [];
    selection.select(
      maskWhere(count, (point) => codes[point] === code),
      chosenEntries[code] ? 'remove' : adds ? 'add' : 'replace',
    );
  }

  async function showInHome(db: string): Promise<void> {
    await workbench.showRecords(db, { label: 'Selected on the map', ids: await selection.ids() });
  }
</script>

{#snippet detail()}
  {const db = $derived(about.value?.home)}
  <div>
    <h2>
      {only === undefined ? counted(points.length, noun) : `A ${noun} and its nearest`.replace(/^A i/, 'An i')}
      {#if scope && behind && behind.count !== points.length}<span class="muted small">
          of {counted(behind.count, 'sample')}
        </span>{/if}
    </h2>
    {#if only !== undefined && map.laidOut < count}
      <p class="small muted">Among the {counted(map.laidOut, 'point')} that shape the map.</p>
    {:else if scope && behind && !behind.ids}
      <p class="small muted">
        The other views do not share a selection of over {counted(MOST_SHARED, 'sample')}. A tag reaches them.
      </p>
    {:else if db && !home}
      <p class="small muted">Their DB is not in the catalog, so tags stay on the map.</p>
    {/if}
    <div class="links">
      {#if only !== undefined}<button class="quiet" onclick={() => selection.selectPoints([...listed])}>
          Select with its neighbours
        </button>{/if}
      {#if db}<button class="quiet" onclick={() => showInHome(db)}>Show in their DB</button>{/if}
    </div>
  </div>
  <PointGrid
    {address}
    {holder}
    points={listed}
    label={only === undefined ? 'Selected on the map' : 'Nearest vectors'}
    hasPhotos={about.value?.hasPhotos ?? false}
    bind:current
  />
{/snippet}

<DatasetFrame {item} {records} selection={mask ? detail : undefined} hidesFilter={!scope}>
  <div class="toolbar">
    <SearchField label="Search the map" placeholder="Find words or an id" bind:value={view.search} />
    <span class="found small" role="status">
      {#if markedCount}
        <button
          class="quiet"
          title={search ? undefined : 'The hits of the Search tab are marked'}
          onclick={() => selection.select(marked)}
        >
          Select {counted(markedCount, search ? 'match' : 'hit', search ? 'matches' : 'hits')}
        </button>
        {#if scope && !search}<button
            class="quiet"
            aria-label="Unmark the hits"
            title="Unmark the hits"
            onclick={() => (scope.hits = [])}
          >
            ✕
          </button>{/if}
      {:else if search && markedCount === 0}
        <span class="muted">No matches</span>
      {/if}
    </span>
    <select
      aria-label="Colour by"
      title="Colour by"
      value={colours.by}
      onchange={(event) => (colours.by = event.currentTarget.value)}
    >
      {#each colours.groups as [group, choices] (group)}
        <optgroup label={group}>
          {#each choices as { by, label } (by)}<option value={by}>{label}</option>{/each}
        </optgroup>
      {/each}
    </select>
    <Switch label="A drag will" choices={['Select', 'Move']} bind:value={view.drag} />
  </div>
  {#if caution}<p class="caution small" role="note">⚠ {caution}</p>{/if}
  {#if failed?.error}<ErrorNote error={failed.error}>
      <button onclick={() => failed.retry()}>Try again</button>
    </ErrorNote>{/if}
  <!-- A filter that fails must not look as if it kept everything. -->
  {#if !kept.error}
    <MapCanvas
      positions={map.positions}
      colouring={colours.colouring}
      labels={names.value?.labels ?? []}
      kept={kept.value}
      lit={only === undefined ? mask : undefined}
      marked={markedCount || search ? marked : undefined}
      picked={only ?? current?.point}
      {neighbours}
      pans={view.drag === 'Move'}
      {onpick}
      onlasso={(inside, how) => selection.select(inside, how)}
    >
      {#snippet preview(point)}<PointPreview {address} {holder} {point} />{/snippet}
    </MapCanvas>
    <MapLegend entries={colours.entries} chosen={chosenEntries} busy={colours.loader.loading} onchoose={chooseEntry} />
  {/if}
  {#snippet overview()}
    <p role="status">
      {kept.value ? `The filter keeps ${formatCount(sizeOf(kept.value))} of ` : ''}{counted(count, noun)}{count <
      map.total
        ? `, sampled from ${formatCount(map.total)}`
        : ''}. Near points are alike. The axes, and the distances between groups, mean nothing.
    </p>
    <p class="small muted">
      Drag round points to see them here; Shift adds and Alt takes away. Scroll to zoom, and drag with the right button
      to move.
    </p>
    <Facts facts={description.facts} stacked />
  {/snippet}
</DatasetFrame>

<style>
  .toolbar {
    flex-wrap: nowrap;
  }
  .found {
    display: flex;
    flex: none;
  }
  select {
    flex: 0 1 150px;
    min-width: 72px;
    text-overflow: ellipsis;
  }
  .caution {
    padding: 4px 16px;
    border-bottom: 1px solid var(--line);
    color: var(--warn);
  }
</style>
