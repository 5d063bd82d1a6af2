<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { catalogImages } from '../images/image-source.ts';
  import { homeOf, showInHome } from '../retrieval/subject-home.ts';
  import SubjectDetail from '../retrieval/SubjectDetail.svelte';
  import SubjectTile from '../retrieval/SubjectTile.svelte';
  import type { ViewProps } from '../view.ts';
  import MapCanvas from './MapCanvas.svelte';

  const { item, description }: ViewProps = $props();

  const MOST_TILES = 30;
  const view = viewState({ id: '' }, { steps: ['id'] });
  let lassoed = $state.raw<number[]>([]);

  const map = new Loader((signal) => query('lookup map', { path: item.path }, signal));
  const ids = $derived(map.value?.ids ?? []);
  const picked = $derived(ids.includes(view.id) ? ids.indexOf(view.id) : undefined);
  const neighbours = $derived.by(() => {
    if (!map.value || picked === undefined) return [];
    const k = map.value.neighbours.length / ids.length;
    return [...map.value.neighbours.subarray(picked * k, (picked + 1) * k)];
  });
  const listed = $derived(picked === undefined ? lassoed.slice(0, MOST_TILES) : [picked, ...neighbours]);
  const subjects = new Loader((signal) => {
    const asked = {
      origin: item.sources.at(0) ?? item.path,
      ids: listed.map((point) => ids[point]),
      images: catalogImages(),
    };
    return listed.length > 0 ? query('lookup subjects', asked, signal) : undefined;
  });
  const selected = $derived(lassoed.map((point) => ids[point]));
  const home = $derived(homeOf(subjects.value?.at(0)));

  function select(points: number[]): void {
    [lassoed, view.id] = [points, ''];
  }
</script>

{#snippet detail()}
  <Async loader={subjects}>
    {#snippet children(found)}
      {#if picked !== undefined}<SubjectDetail subject={found[0]} />{/if}
      <Section title={picked === undefined ? `${counted(lassoed.length, 'point')} selected` : 'Nearest vectors'}>
        <ul>
          {#each picked === undefined ? found : found.slice(1) as subject (subject.id)}
            <li>
              <button class="plain" aria-label={subject.id} onclick={() => (view.id = subject.id)}>
                <SubjectTile {subject} />
              </button>
            </li>
          {/each}
        </ul>
      </Section>
      {#if picked !== undefined}
        <button onclick={() => select(listed)}>Select with its neighbours</button>
      {:else if home}
        <button onclick={() => showInHome(home, 'Selected on the map', selected)}>Show in their DB</button>
      {/if}
    {/snippet}
  </Async>
{/snippet}

<DatasetFrame
  {item}
  selection={listed.length > 0 ? detail : undefined}
  records={{ selected, clear: () => (lassoed = []) }}
>
  <div class="toolbar">
    <input
      class="mono"
      aria-label="Point"
      placeholder="Find a point by id"
      value={view.id}
      onchange={(event) => (view.id = event.currentTarget.value.trim())}
    />
    <span class="grow small muted clip" role="status">
      {view.id && map.value && picked === undefined
        ? '⚠ No point has this id.'
        : 'Click a point for its neighbours, drag to lasso, scroll to zoom.'}
    </span>
  </div>
  <Async loader={map}>
    {#snippet children({ positions })}
      <MapCanvas
        {positions}
        {picked}
        {neighbours}
        lassoed={new Set(lassoed)}
        onpick={(point) => (view.id = point === undefined ? '' : ids[point])}
        onlasso={select}
      />
    {/snippet}
  </Async>
  {#snippet overview()}
    <Facts facts={description.facts} />
    <p class="small muted">Near points are alike. The axes, and the distances between groups, mean nothing.</p>
  {/snippet}
</DatasetFrame>

<style>
  input {
    width: 240px;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: 8px;
  }
  .plain {
    display: block;
    width: 100%;
  }
</style>
