<!-- @component Near duplicates in pairs, closest first. Marking a pair picks its second member. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { Description } from '../../../core/data/kind.ts';
  import { SCORE_MEANINGS } from '../../../core/formats/faiss/metric.ts';
  import type { SubjectPair } from '../../../core/tools/browsing/retrieval-pages.ts';
  import type { Duplicates } from '../../../core/tools/retrieval/results.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { catalogImages } from '../images/image-source.ts';
  import type { ViewProps } from '../view.ts';
  import { homeOf, showInHome } from './subject-home.ts';
  import SubjectDetail from './SubjectDetail.svelte';
  import SubjectTile from './SubjectTile.svelte';

  const { item, description }: ViewProps<Description & Duplicates> = $props();

  const view = viewState({ scroll: 0, marked: [] as string[] });
  let selected = $state.raw<SubjectPair>();

  const pager = new Pager<SubjectPair>(() => {
    const asked = { path: item.path, images: catalogImages() };
    return (range, signal) => query('lookup pairs', { ...asked, ...range }, signal);
  });
  const seconds = $derived([...new Set(view.marked.map((pair) => (JSON.parse(pair) as string[])[1]))]);
  const home = $derived(homeOf((selected ?? pager.at(0))?.b));
</script>

{#snippet detail()}
  {#if selected}
    <h2>Score {selected.score.toFixed(4)}</h2>
    <Section title="First"><SubjectDetail subject={selected.a} /></Section>
    <Section title="Second"><SubjectDetail subject={selected.b} /></Section>
  {/if}
{/snippet}

<DatasetFrame {item} selection={selected && detail} records={{ selected: seconds, clear: () => (view.marked = []) }}>
  {#if description.count > 0}
    <div class="toolbar">
      <span class="grow muted clip">
        {counted(description.count, 'pair')} by {SCORE_MEANINGS[description.metric]}. Space marks a pair's second.
      </span>
      {#if home}
        <button disabled={seconds.length === 0} onclick={() => showInHome(home, 'Marked as duplicates', seconds)}>
          Show marked in their DB
        </button>
      {/if}
    </div>
  {/if}
  <PagedGrid
    {pager}
    label="Pairs"
    cellWidth={224}
    cellHeight={124}
    idOf={({ a, b }) => JSON.stringify([a.id, b.id])}
    bind:selected
    bind:marked={view.marked}
    bind:scrolled={view.scroll}
  >
    {#snippet cell({ a, b, score })}
      <div class="pair small">
        <SubjectTile subject={a} /><SubjectTile subject={b} />
        <span class="score">{score.toFixed(4)}</span>
      </div>
    {/snippet}
    {#snippet empty()}
      <Empty message="No two vectors are as close as {description.threshold}.">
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
    grid-template-columns: repeat(2, minmax(0, 116px));
    justify-content: center;
    gap: 4px;
    padding: 10px 10px 0;
  }
  .score {
    grid-column: span 2;
    text-align: center;
  }
</style>
