<!-- @component Near duplicates in pairs, closest first. Selecting a pair picks its right-hand one. -->
<script lang="ts">
  import type { Description } from '../../../core/data/kind.ts';
  import type { SubjectPair } from '../../../core/tools/browsing/retrieval-pages.ts';
  import type { Duplicates } from '../../../core/tools/retrieval/results.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import TagChips from '../../selections/TagChips.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { catalogImages } from '../images/image-source.ts';
  import { scoreText } from '../images/subject-words.ts';
  import type { ViewProps } from '../view.ts';
  import { homeOf, recordIn } from './subject-home.ts';
  import SubjectDetail from './SubjectDetail.svelte';
  import SubjectTile from './SubjectTile.svelte';

  const { item, description }: ViewProps<Description & Duplicates> = $props();

  const view = viewState({ scroll: 0, marked: [] as string[] });
  let selected = $state.raw<SubjectPair>();

  const pager = new Pager<SubjectPair>(() => {
    const asked = { path: item.path, images: catalogImages() };
    return (range, signal) => query('lookup pairs', { ...asked, ...range }, signal);
  });
  const home = $derived(homeOf((selected ?? pager.at(0))?.b));
  const picked = $derived.by(() => {
    const marked = view.marked.map((pair) => (JSON.parse(pair) as string[])[1]);
    return [...new Set((marked.length > 0 || !selected ? marked : [selected.b.id]).map((id) => recordIn(home, id)))];
  });
  /** Texts need the width of a row to be told apart. It stays once known, since the first page may be dropped. */
  let isPictured = $state(false);
  $effect(() => void (isPictured ||= pager.at(0)?.a.card !== undefined));

  function clear(): void {
    [selected, view.marked] = [undefined, []];
  }
</script>

{#snippet detail()}
  {#if selected}
    <h2>Score {scoreText(selected.score)}</h2>
    <Section title="Left"><SubjectDetail subject={selected.a} /></Section>
    <Section title="Right"><SubjectDetail subject={selected.b} /></Section>
  {/if}
{/snippet}

<DatasetFrame {item} selection={selected && detail} records={{ of: home, selected: picked, clear }}>
  {#if description.count > 0}
    <div class="toolbar">
      <span class="grow muted small">The most alike come first. Selecting a pair picks its right-hand one.</span>
      {#if home && picked.length > 0}
        <button class="quiet" onclick={() => navigation.openRecords(home.path, { label: 'Duplicates', ids: picked })}>
          Show in their DB
        </button>
      {/if}
    </div>
  {/if}
  <PagedGrid
    {pager}
    label="Pairs"
    cellWidth={isPictured ? 260 : undefined}
    cellHeight={isPictured ? 140 : 64}
    idOf={({ a, b }) => JSON.stringify([a.id, b.id])}
    bind:selected
    bind:marked={view.marked}
    bind:scrolled={view.scroll}
  >
    {#snippet cell({ a, b, score })}
      <div class={['pair small', { isPictured }]}>
        <SubjectTile subject={a} isRow={!isPictured} lines={3} />
        <SubjectTile subject={b} isRow={!isPictured} lines={3} />
        <span class="muted score">{scoreText(score)}</span>
        <span class="clip tags"><TagChips path={(home ?? item).path} id={recordIn(home, b.id)} /></span>
      </div>
    {/snippet}
    {#snippet empty()}
      <Empty
        message={description.method === 'clusters'
          ? `The clusters hold no pair as close as ${description.threshold}.`
          : `No two vectors are as close as ${description.threshold}.`}
      >
        <button
          onclick={() =>
            navigation.openForm('retrieval duplicates', { source: description.source, against: description.against })}
        >
          Try another threshold…
        </button>
      </Empty>
    {/snippet}
  </PagedGrid>
  {#snippet overview()}<Facts stacked facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .pair {
    display: grid;
    grid-template: 'a b score' 16px 'a b tags' minmax(0, 1fr) / minmax(0, 1fr) minmax(0, 1fr) 64px;
    gap: 4px 16px;
    height: 100%;
    padding: 8px 16px 7px;
    border-bottom: 1px solid var(--line);
  }
  .isPictured {
    grid-template: 'a b' auto 'score tags' 16px / minmax(0, 132px) minmax(0, 132px);
    place-content: center;
    gap: 4px;
    padding: 0 12px;
    border: 0;
  }
  .pair > :global(:nth-child(1)) {
    grid-area: a;
  }
  .pair > :global(:nth-child(2)) {
    grid-area: b;
  }
  .score {
    grid-area: score;
  }
  .tags {
    grid-area: tags;
  }
</style>
