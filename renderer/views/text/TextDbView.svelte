<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { TextDbDescription } from '../../../core/data/text/describe.ts';
  import type { Span } from '../../../core/tools/browsing/filtered-page.ts';
  import { searchTerms } from '../../../core/tools/browsing/search-terms.ts';
  import type { TextRow } from '../../../core/tools/browsing/text-rows.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { Attached } from '../../selections/attached.svelte.ts';
  import OnlySelected from '../../selections/OnlySelected.svelte';
  import Facts from '../../shared/Facts.svelte';
  import FilterChips, { spanChips } from '../../shared/FilterChips.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import NoMatches from '../../shared/NoMatches.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import Popover from '../../shared/Popover.svelte';
  import SearchField from '../../shared/SearchField.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import AttachedNote from '../../selections/AttachedNote.svelte';
  import { imageSourceOf } from '../images/image-source.ts';
  import { findSimilar, offerFindSimilar } from '../images/find-similar.ts';
  import type { ViewProps } from '../view.ts';
  import TextColumns, { type Columns } from './TextColumns.svelte';
  import TextComparison from './TextComparison.svelte';
  import TextDetail from './TextDetail.svelte';
  import TextLengths, { USUAL_LIMIT } from './TextLengths.svelte';
  import TextLine from './TextLine.svelte';

  const { item, description, startKey, only }: ViewProps<TextDbDescription> = $props();

  const MONO_LETTER_PX = 7.3;
  const view = viewState(
    {
      search: '',
      length: undefined as Span | undefined,
      unknown: false,
      limit: USUAL_LIMIT,
      as: 'Text' as 'Text' | 'Tokens',
      charted: false,
      columns: { photo: true, id: true, record: [], sample: [] } as Columns,
      id: untrack(() => startKey),
      scrolled: 0,
    },
    { undoable: ['search', 'length', 'unknown', 'limit'] },
  );
  const attached = new Attached(() => item);
  // The selection is the dataset's, which may have changed since this view was left.
  untrack(() => attached.scope && startKey === undefined && (view.id = undefined));
  let marked = $state.raw<string[]>([]);
  let hoveredLength = $state<number>();

  const path = $derived(item.path);
  const dataset = $derived(attached.scope?.path);
  const imageDb = $derived(workbench.item(description.images ?? ''));
  const images = $derived(imageDb && imageSourceOf(imageDb));
  const filter = $derived({
    search: view.search.trim(),
    length: view.length,
    unknown: view.unknown,
    ids: only?.ids,
    within: attached.within,
  });
  const terms = $derived(searchTerms(filter.search));
  const pager = new Pager<TextRow>(() => {
    const list = { path, dataset, images, filter, columns: view.columns };
    return (range, signal) => query('lookup texts', { ...list, ...range }, signal);
  });
  const first = new Loader(async (signal) => {
    const source = { path, dataset };
    const [row] = (await query('lookup texts', { ...source, offset: 0, limit: 1 }, signal)).items;
    return row && !row.error ? query('lookup text', { ...source, id: row.id }, signal) : undefined;
  });

  const hasPhotos = $derived(Boolean(images?.photos ?? (dataset && first.value?.sample?.hasPhoto !== false)));
  const columns = $derived({ ...view.columns, photo: view.columns.photo && hasPhotos });
  const chosenFields = $derived([...columns.record, ...columns.sample]);
  const template = $derived(
    [
      columns.photo && '48px',
      'minmax(0, 3fr)',
      ...chosenFields.map(() => 'minmax(0, 1fr)'),
      columns.id && `clamp(40px, ${Math.max(6, (first.value?.id.length ?? 0) + 1) * MONO_LETTER_PX}px, 16%)`,
      '44px',
    ]
      .filter(Boolean)
      .join(' '),
  );
  const chartChips = $derived([
    ...spanChips(view.length, 'tokens', () => (view.length = undefined)),
    ...(view.unknown ? [{ label: 'unknown tokens', remove: () => (view.unknown = false) }] : []),
  ]);
  const chips = $derived([
    ...(filter.search ? [{ label: `has “${filter.search}”`, remove: () => (view.search = '') }] : []),
    ...chartChips,
  ]);
  const isNarrowed = $derived(chips.length > 0 || only !== undefined);
  const isFiltered = $derived(isNarrowed || filter.within !== undefined);
  const selected = $derived(marked.length > 0 || view.id === undefined ? marked : [view.id]);
  const records = $derived({
    selected,
    filtered: isNarrowed
      ? { count: pager.total ?? 0, ids: () => query('lookup text ids', { path, filter }) }
      : undefined,
    clear: () => ([marked, view.id] = [[], undefined]),
  });

  offerFindSimilar(
    () => view.id,
    (id) => findSimilar(item, id),
  );
</script>

{#snippet selection()}
  {#if marked.length > 1}
    <TextComparison {path} ids={marked} />
  {:else if view.id !== undefined}
    <TextDetail {path} {dataset} id={view.id} images={imageDb} />
  {/if}
{/snippet}

<DatasetFrame {item} {records} selection={view.id !== undefined || marked.length > 1 ? selection : undefined}>
  <AttachedNote {attached} />
  <div class="toolbar">
    <SearchField label="Search the texts" bind:value={view.search} />
    <div class="count">
      <FilterChips
        count="{isFiltered ? `${formatCount(pager.total ?? 0)} of ` : ''}{counted(description.count, 'text')}"
        chips={chartChips}
        searched={pager.searched}
      />
    </div>
    {#if selected.length === 0 && !only}<OnlySelected {attached} />{/if}
    <button aria-expanded={view.charted} onclick={() => (view.charted = !view.charted)}>Lengths</button>
    <Popover label="Display">
      <div class="row"><Switch label="Show" choices={['Text', 'Tokens']} bind:value={view.as} /></div>
      <TextColumns
        bind:columns={view.columns}
        {hasPhotos}
        fields={{
          record: first.value?.readable.map(([name]) => name) ?? [],
          sample: attached.state.value?.fields ?? [],
        }}
      />
    </Popover>
  </div>
  {#if view.charted}
    <TextLengths
      {description}
      lit={hoveredLength}
      matches={isFiltered ? pager.tally : undefined}
      bind:limit={view.limit}
      bind:length={view.length}
      bind:unknown={view.unknown}
    />
  {/if}
  <div class="list" style:--columns={template}>
    <div class="heading muted" aria-hidden="true">
      {#if columns.photo}<span></span>{/if}
      <span>Text</span>
      {#each chosenFields as name, place (place)}<span class="clip">{name}</span>{/each}
      {#if columns.id}<span>Id</span>{/if}
      <span class="number">Tokens</span>
    </div>
    <PagedGrid
      {pager}
      label="Texts"
      cellHeight={columns.photo ? 40 : 24}
      listName={JSON.stringify([filter.search, filter.length, filter.unknown, filter.within])}
      idOf={({ id }) => id}
      isSelected={({ id }) => id === view.id}
      bind:marked
      bind:scrolled={view.scrolled}
      bind:selected={(): TextRow | undefined => undefined, (row) => (view.id = row?.id)}
    >
      {#snippet cell(row)}
        <TextLine
          {path}
          {dataset}
          {row}
          {columns}
          {terms}
          asTokens={view.as === 'Tokens'}
          limit={view.limit}
          isShared={attached.isSelected(row.sample && [row.sample.id])}
          onhover={(length) => (hoveredLength = length)}
        />
      {/snippet}
      {#snippet empty()}
        <NoMatches
          chips={[...attached.chips, ...chips]}
          whenUnfiltered="This text DB holds {only ? 'none of these' : 'no'} texts."
        />
      {/snippet}
    </PagedGrid>
  </div>
  {#snippet overview()}<Facts facts={description.facts} except={['First text']} />{/snippet}
</DatasetFrame>

<style>
  .count {
    min-width: 0;
  }
  [aria-expanded='true'] {
    background: var(--selected);
  }
  .list {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .heading {
    display: grid;
    flex: none;
    grid-template-columns: var(--columns);
    align-items: center;
    gap: 12px;
    height: 24px;
    padding: 0 16px;
    overflow: hidden;
    border-bottom: 1px solid var(--line);
    font: var(--font-table);
    font-weight: 600;
    scrollbar-gutter: stable;
  }
</style>
