<!-- @component A retrieval evaluation, query by query, from the worst failure on. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { Description } from '../../../core/data/kind.ts';
  import type { Candidate, JudgedQuery } from '../../../core/tools/browsing/retrieval-pages.ts';
  import type { Evaluation } from '../../../core/tools/retrieval/results.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import TagChips from '../../selections/TagChips.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { catalogImages } from '../images/image-source.ts';
  import { scoreText } from '../images/subject-words.ts';
  import type { ViewProps } from '../view.ts';
  import { homeOf } from './subject-home.ts';
  import RecallTable from './RecallTable.svelte';
  import SubjectDetail from './SubjectDetail.svelte';
  import SubjectTile from './SubjectTile.svelte';

  const { item, description }: ViewProps<Description & Evaluation> = $props();

  const HITS_SHOWN = 4;
  const DIRECTIONS = ['Text to image', 'Image to text'];
  const view = viewState({ direction: 'Text to image', order: 'Worst first', scroll: 0 });
  let selected = $state.raw<JudgedQuery>();
  let marked = $state<string[]>([]);

  const direction = $derived(view.direction === 'Text to image' ? 'textToImage' : 'imageToText');
  const pager = new Pager<JudgedQuery>(() => {
    const order = view.order === 'Worst first' ? 'worst' : 'best';
    const asked = { path: item.path, direction, order, hits: HITS_SHOWN, images: catalogImages() } as const;
    return (range, signal) => query('lookup queries', { ...asked, ...range }, signal);
  });
  const home = $derived(homeOf((selected ?? pager.at(0))?.query));
  const picked = $derived(marked.length > 0 || !selected ? marked : [selected.query.id]);
  // Text ids and image keys do not mix in one selection.
  $effect(() => (void direction, clear()));
  const titleOf = ({ isTrue, rank }: Candidate): string =>
    `${isTrue ? '✓ True match, rank' : 'Rank'} ${formatCount(rank)}`;

  function clear(): void {
    [selected, marked] = [undefined, []];
  }
</script>

{#snippet detail()}
  {#if selected}
    <Section title="Query"><SubjectDetail subject={selected.query} /></Section>
    {#each selected.candidates.toSorted((a, b) => Number(b.isTrue) - Number(a.isTrue)) as candidate (candidate.rank)}
      <Section title={titleOf(candidate)}><SubjectDetail subject={candidate} /></Section>
    {/each}
  {/if}
{/snippet}

<DatasetFrame {item} selection={selected && detail} records={{ of: home, selected: picked, clear }}>
  <div class="toolbar">
    <Switch label="Direction" choices={DIRECTIONS} bind:value={view.direction} />
    <Switch label="Order" choices={['Worst first', 'Best first']} bind:value={view.order} />
  </div>
  <PagedGrid
    {pager}
    label="Queries"
    listName={view.direction + view.order}
    cellHeight={124}
    idOf={({ query }) => query.id}
    bind:selected
    bind:marked
    bind:scrolled={view.scroll}
  >
    {#snippet cell({ query: asked, candidates })}
      <div class={['query small', { byText: !asked.card }]}>
        <figure class="asked">
          <SubjectTile subject={asked} isRow={!asked.card} lines={5} />
          <figcaption class="muted clip">Query <TagChips path={(home ?? item).path} id={asked.id} /></figcaption>
        </figure>
        {#each candidates as candidate (candidate.rank)}
          <figure class={{ true: candidate.isTrue }}>
            <SubjectTile subject={candidate} />
            <figcaption class="row">
              <strong>
                {candidate.isTrue ? '✓ ' : ''}{formatCount(candidate.rank)}
              </strong><span class={['clip', { muted: !candidate.isTrue }]}>{scoreText(candidate.score)}</span>
            </figcaption>
          </figure>
        {/each}
      </div>
    {/snippet}
    {#snippet empty()}<Empty message="This evaluation has no queries." />{/snippet}
  </PagedGrid>
  {#snippet overview()}
    <RecallTable evaluation={description} />
    <Facts facts={description.facts} except={DIRECTIONS} />
  {/snippet}
</DatasetFrame>

<style>
  .query {
    display: grid;
    grid-template-columns: repeat(6, minmax(0, 112px));
    gap: 8px;
    height: 100%;
    padding: 10px 16px 0;
    border-bottom: 1px solid var(--line);
  }
  .byText {
    grid-template-columns: minmax(120px, 200px) repeat(5, minmax(0, 112px));
  }
  figcaption {
    margin-top: 4px;
    white-space: nowrap;
  }
  .asked {
    margin-right: 8px;
  }
  .true {
    color: var(--ok);
  }
  .true > :global(:first-child) {
    outline: 2px solid var(--ok);
    outline-offset: 1px;
  }
</style>
