<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount, formatShare } from '../../../core/base/wording.ts';
  import type { TextDbDescription } from '../../../core/data/text/describe.ts';
  import type { Span } from '../../../core/tools/browsing/filtered-page.ts';
  import { searchTerms } from '../../../core/tools/browsing/search-terms.ts';
  import type { TextRow } from '../../../core/tools/browsing/text-rows.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import TagChips from '../../selections/TagChips.svelte';
  import Facts from '../../shared/Facts.svelte';
  import FilterChips, { spanChips } from '../../shared/FilterChips.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import NoMatches from '../../shared/NoMatches.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import SearchField from '../../shared/SearchField.svelte';
  import Slider from '../../shared/Slider.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { findSimilar, offerFindSimilar } from '../images/catalog-indexes.ts';
  import type { ViewProps } from '../view.ts';
  import MarkedText from './MarkedText.svelte';
  import TextComparison from './TextComparison.svelte';
  import TextDetail from './TextDetail.svelte';
  import TokenChips from './TokenChips.svelte';

  const { item, description, startKey, only }: ViewProps<TextDbDescription> = $props();

  /** The `max_txt_len` of UNITER's configs. */
  const USUAL_LIMIT = 60;
  const view = viewState(
    {
      search: '',
      length: undefined as Span | undefined,
      unknown: false,
      limit: USUAL_LIMIT,
      as: 'Text' as 'Text' | 'Tokens',
      id: untrack(() => startKey),
      scrolled: 0,
    },
    { undoable: ['search', 'length', 'unknown', 'limit'] },
  );
  let marked = $state.raw<string[]>([]);

  const path = $derived(item.path);
  const { tokens } = $derived(description);
  const filter = $derived({ search: view.search.trim(), length: view.length, unknown: view.unknown, ids: only?.ids });
  const terms = $derived(searchTerms(filter.search));
  const pager = new Pager<TextRow>(() => {
    const list = { path, filter };
    return (range, signal) => query('lookup texts', { ...list, ...range }, signal);
  });
  const chips = $derived([
    ...(filter.search ? [{ label: `has “${filter.search}”`, remove: () => (view.search = '') }] : []),
    ...spanChips(view.length, 'tokens', () => (view.length = undefined)),
    ...(view.unknown ? [{ label: 'unknown tokens', remove: () => (view.unknown = false) }] : []),
  ]);
  const isFiltered = $derived(chips.length > 0 || only !== undefined);
  const dropped = $derived(
    tokens.counts.reduce((sum, count, at) => sum + (tokens.min + at > view.limit ? count : 0), 0),
  );
  const records = $derived({
    selected: marked.length > 0 || view.id === undefined ? marked : [view.id],
    filtered: isFiltered
      ? { count: pager.total ?? 0, ids: () => query('lookup text ids', { path, filter }) }
      : undefined,
    clear: () => ([marked, view.id] = [[], undefined]),
  });
  let hoveredLength = $state<number>();

  offerFindSimilar(
    () => view.id,
    (id) => findSimilar(item, id),
  );
</script>

{#snippet selection()}
  {#if marked.length > 1}
    <TextComparison {path} ids={marked} />
  {:else if view.id !== undefined}
    <TextDetail {path} id={view.id} images={workbench.item(description.images ?? '')} />
  {/if}
{/snippet}

<DatasetFrame {item} {records} selection={view.id !== undefined || marked.length > 1 ? selection : undefined}>
  <div class="toolbar">
    <Switch label="Show" choices={['Text', 'Tokens']} bind:value={view.as} />
    <SearchField label="Search the texts" bind:value={view.search} />
    {#if description.meta.UNK !== undefined}
      <label class="row"><input type="checkbox" bind:checked={view.unknown} />With unknown tokens</label>
    {/if}
  </div>
  <div class="chart">
    <Histogram
      histogram={tokens}
      label="Tokens per text"
      unit="texts"
      height={56}
      limit={view.limit}
      lit={hoveredLength}
      brushed={view.length}
      matches={isFiltered ? pager.tally : undefined}
      onbrush={(span) => (view.length = span)}
    />
    <div class="row small">
      <div class="limit">
        <Slider
          label="Length limit"
          min={1}
          max={Math.max(USUAL_LIMIT, tokens.max)}
          typedMax={Infinity}
          bind:value={view.limit}
        />
      </div>
      <span data-dropped>drops {counted(dropped, 'text')} ({formatShare(dropped / (description.count || 1))})</span>
      {#if dropped > 0}
        <button class="quiet" onclick={() => (view.length = [view.limit + 1, tokens.max])}>Show them</button>
      {/if}
    </div>
  </div>
  <div class="toolbar">
    <FilterChips
      count="{isFiltered ? `${formatCount(pager.total ?? 0)} of ` : ''}{counted(description.count, 'text')}"
      {chips}
      searched={pager.searched}
    />
  </div>
  <div class="columns heading muted" aria-hidden="true">
    <span>Id</span><span>Text</span><span class="number">Tokens</span>
  </div>
  <PagedGrid
    {pager}
    label="Texts"
    cellHeight={24}
    listName={JSON.stringify([filter.search, filter.length, filter.unknown])}
    idOf={({ id }) => id}
    isSelected={({ id }) => id === view.id}
    bind:marked
    bind:scrolled={view.scrolled}
    bind:selected={(): TextRow | undefined => undefined, (row) => (view.id = row?.id)}
  >
    {#snippet cell(row)}
      <div
        class="columns"
        role="presentation"
        onpointerenter={() => (hoveredLength = row.tokenCount)}
        onpointerleave={() => (hoveredLength = undefined)}
      >
        <span class="mono muted"><MiddleClip text={row.id} tail={6} /></span>
        <span class="row text">
          <TagChips {path} id={row.id} />
          {#if row.error}
            <span class="clip bad">✕ {row.error}</span>
          {:else if view.as === 'Tokens'}
            <TokenChips tokens={row.tokens} />
          {:else}
            <span class="clip" data-text><MarkedText text={row.text} {terms} /></span>
            {#if row.unknownCount > 0}<span class="warn">? {row.unknownCount} unknown</span>{/if}
          {/if}
        </span>
        <span class={['number', { warn: row.tokenCount > view.limit }]}>
          {row.tokenCount > view.limit ? '▲ ' : ''}{row.tokenCount}
        </span>
      </div>
    {/snippet}
    {#snippet empty()}
      <NoMatches {chips} whenUnfiltered="This text DB holds {only ? 'none of these' : 'no'} texts." />
    {/snippet}
  </PagedGrid>
  {#snippet overview()}<Facts facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .chart {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 4px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  .limit {
    flex: 0 1 320px;
  }
  .columns {
    display: grid;
    flex: none;
    grid-template-columns: 80px minmax(0, 1fr) 48px;
    align-items: center;
    gap: 16px;
    height: 24px;
    padding: 0 16px;
    font: var(--font-table);
  }
  .heading {
    overflow: hidden;
    border-bottom: 1px solid var(--line);
    font-weight: 600;
    scrollbar-gutter: stable;
  }
  .text {
    gap: 4px;
    white-space: nowrap;
  }
  .bad {
    color: var(--danger);
  }
  .warn {
    color: var(--warn);
  }
</style>
