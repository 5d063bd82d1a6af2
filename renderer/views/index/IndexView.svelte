<!-- @component Searches an index, alone or beside another. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { formatDuration } from '../../../core/base/wording.ts';
  import { formatParameters } from '../../../core/compute/vectors/hits.ts';
  import type { IndexDescription } from '../../../core/data/indexes/describe.ts';
  import { FACT } from '../../../core/data/kind.ts';
  import { commandLine } from '../../../core/operations/spec.ts';
  import type { Question } from '../../../core/tools/browsing/questions.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { tags } from '../../selections/tags.svelte.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Menu from '../../shared/Menu.svelte';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { copyText } from '../../state/system.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import FillSearch from './FillSearch.svelte';
  import { offerFindSimilar, takeQuestion } from '../images/find-similar.ts';
  import { HitSelection, type Choice } from './hit-selection.svelte.ts';
  import HitDetail from './HitDetail.svelte';
  import HitGrid from './HitGrid.svelte';
  import LargePair from './LargePair.svelte';
  import QueryPane from './QueryPane.svelte';
  import RecallCurve from './RecallCurve.svelte';
  import { rankIn, rivalsOf } from './rivals.svelte.ts';
  import { saveHits } from './save-hits.ts';
  import { isAsked, Search } from './search.svelte.ts';
  import SearchBar from './SearchBar.svelte';
  import { hasPicture, scoreText } from '../images/subject-words.ts';
  import SubjectPane from './SubjectPane.svelte';

  const { item, description, startKey, only }: ViewProps<IndexDescription> = $props();

  const HIT_COUNTS = [12, 24, 48, 96, 192];
  const MOST_IDS_LISTED = 1000;
  const { pool, tuning, dim } = $derived(description);
  const handed = untrack(() => takeQuestion(item) ?? (startKey === undefined ? undefined : { id: startKey }));
  const view = viewState(
    untrack(() => ({
      question: handed ?? ({ id: only?.ids[0] } as Question),
      preview: '',
      k: 24,
      skipOwn: pool === 'regions',
      rival: '',
      setting: '',
    })),
    { steps: ['question'] },
  );
  let isLarge = $state(false);
  let isAdding = $state(false);
  let grids = $state<(HitGrid | undefined)[]>([]);

  const dataset = $derived(workbench.ownerOf(item));
  const hasQuestion = $derived(isAsked(view.question));
  const hasOwn = $derived((view.question.id ?? view.question.sample) !== undefined && Boolean(pool ?? dataset));
  const skipOwn = $derived(hasOwn && view.skipOwn);
  const reads = new Loader((signal) => query('lookup index reads', { index: item.path }, signal));
  const main: Search = new Search(() => {
    const point = tuning?.curve.find(({ parameters }) => formatParameters(parameters) === view.setting);
    // Under a filter the search is exact.
    const parameters = workbench.scopeOf(item)?.where ? undefined : point?.parameters;
    return { index: item, question: view.question, k: view.k, skipOwn, parameters };
  });
  const rivals = rivalsOf(
    main,
    () => view.question,
    () => dim,
  );
  const rival = $derived(hasQuestion ? rivals.value?.find(({ index }) => index.path === view.rival) : undefined);
  const other = new Search(() => ({ question: {}, ...rival, k: view.k, skipOwn }));
  const selection = new HitSelection(main, other);
  const { found } = $derived(main);
  /** Beside the query: the selected hit, or else the best. */
  const shown = $derived(selection.current ?? (main.shown?.[0] && { search: main, hit: main.shown[0] }));
  const isPictured = $derived(
    view.question.image !== undefined || (main.shown?.some(hasPicture) ?? pool !== undefined),
  );
  const command = $derived.by(() => {
    const spec = workbench.spec('index search');
    return spec && found?.repeatable && commandLine(spec, found.repeatable);
  });
  const actions = $derived([
    ...(found ? [{ label: 'Save hits…', run: () => saveHits(item.path, view.question, found, main.where) }] : []),
    ...(command ? [{ label: 'Copy as command', run: () => copy(command) }] : []),
    { label: 'Search by a file of queries…', run: () => navigation.openForm('index search', { index: item.path }) },
    ...HIT_COUNTS.map((k) => ({
      label: `${k} hits${k === view.k ? ' ✓' : ''}`,
      group: 'Show',
      run: () => (view.k = k),
    })),
  ]);

  main.wantsFocus = handed !== undefined;
  offerHidingBoxes();
  offerFindSimilar(
    () => shown?.hit.id,
    () => shown && searchFrom(shown),
  );
  $effect(() => void (main.origin && tags.load(main.origin.path)));
  $effect(() => {
    if (main.scope) main.scope.hits = [...new Set(found?.hits.flatMap(({ sample }) => sample?.ids ?? []))];
  });

  function ask(question: Question, preview = ''): void {
    [view.question, view.preview] = [question, preview];
  }

  /** The other index's ids may mean nothing to this one, so the two change places. */
  function searchFrom({ search, hit }: Choice): void {
    const question = { id: hit.id };
    if (search.index && search !== main) {
      return navigation.openDataset(search.index.path, hit.id, { question, rival: item.path, k: view.k });
    }
    ask(question);
    main.wantsFocus = !isLarge;
  }

  async function copy(text: string): Promise<void> {
    await copyText(text);
    workbench.announce('Copied the command');
  }
</script>

{#snippet detail()}
  {#if selection.current}<HitDetail {...selection.current} />{/if}
{/snippet}

{#snippet pair()}
  {#if hasQuestion}
    <QueryPane search={main} question={view.question} preview={view.preview} {pool} onask={ask} />
  {:else}
    <div class="stack grow invitation">
      <h2>Find what is alike</h2>
      <p class="muted">
        Click one of the {pool === 'regions' ? 'regions' : dataset ? 'samples' : 'records'} below, and press S.
        {#if reads.value?.includes('text')}Or describe what to find.{/if}
        {#if reads.value?.includes('image')}Or drop a photo here.{/if}
      </p>
    </div>
  {/if}
  {#if shown}
    {const { search, hit } = $derived(shown)}
    <SubjectPane
      label="Hit"
      title={hit.score === undefined ? 'Start' : `Hit ${(search.shown?.indexOf(hit) ?? 0) + 1}`}
      note={hit.score === undefined ? undefined : scoreText(hit.score)}
      {search}
      subject={hit}
    >
      {#snippet actions()}
        <button class="quiet" title="Search from this (S)" onclick={() => searchFrom(shown)}>Find similar</button>
      {/snippet}
    </SubjectPane>
  {:else}
    <div class="grow"></div>
  {/if}
{/snippet}

<DatasetFrame
  {item}
  records={selection.records}
  main={dataset && { label: 'Add a search…', run: () => (isAdding = true) }}
  selection={selection.current && detail}
>
  <SearchBar reads={reads.value ?? []} question={view.question} onask={ask}>
    {#if only}
      <select aria-label="Query" bind:value={() => view.question.id, (id) => ask({ id })}>
        {#each only.ids.slice(0, MOST_IDS_LISTED) as id (id)}<option>{id}</option>{/each}
      </select>
    {/if}
    {#if hasOwn}
      <label class="row" title="Leave out the hits of the query's own {pool ? 'photo' : 'sample'}">
        <input type="checkbox" bind:checked={view.skipOwn} />Other {pool ? 'photos' : 'samples'} only
      </label>
    {/if}
    {#if hasQuestion && rivals.value?.length}
      <select aria-label="Compare with" bind:value={() => rival?.index.path ?? '', (path) => (view.rival = path)}>
        <option value="">{rival ? 'No comparison' : 'Compare…'}</option>
        {#each rivals.value as { index } (index.path)}<option value={index.path}>Against {index.name}</option>{/each}
      </select>
    {/if}
    <Menu label="Hits" {actions} />
  </SearchBar>
  <div class={['pair', { isPictured }]}>
    {#if !isLarge}{@render pair()}{/if}
  </div>
  <div class="columns">
    {#each rival ? [main, other] : [main] as search, column (column)}
      <HitGrid
        bind:this={grids[column]}
        {search}
        {selection}
        otherRank={rival && ((hit) => rankIn(column === 0 ? other : main, search, hit))}
        onopen={() => (hasQuestion ? (isLarge = true) : shown && searchFrom(shown))}
      />
    {/each}
  </div>
  {#if found}
    <p class="clip muted small status" role="status">
      {#if rival && other.found}
        <strong>{found.hits.filter((hit) => rankIn(other, main, hit)).length} of {found.hits.length} in both</strong> ·
      {/if}
      Score: {found.scoreMeaning} · {formatDuration(found.searchMs)} on {found.device}
      {#if found.hits.some(({ card, row }) => card?.classes && row !== undefined)}· Classes are model-labelled{/if}
    </p>
  {/if}
  {#snippet overview()}
    {#if tuning}
      <Section title="Recall and latency">
        <RecallCurve {tuning} bind:setting={view.setting} />
        {#if main.where}<p class="small">Under a filter the search is exact, and takes no setting.</p>{/if}
      </Section>
    {/if}
    <Facts facts={description.facts} except={[FACT.builtFrom]} />
    {#if !description.model && !dataset}
      <Section title="Search by text or photo">
        <p class="muted small">
          This index does not record a model that could turn words into its vectors. Embed captions or photos, and build
          an index of the result.
        </p>
        <div>
          <button
            onclick={() => navigation.openForm('vectors embed', { source: workbench.itemsOf('text-db').at(-1)?.path })}
          >
            Embed texts or photos…
          </button>
        </div>
      </Section>
    {/if}
  {/snippet}
</DatasetFrame>
{#if isLarge}
  <LargePair
    onstep={(by) => grids[shown?.search === other ? 1 : 0]?.step(by)}
    onsearch={() => shown && searchFrom(shown)}
    onclose={() => (isLarge = false)}
  >
    {@render pair()}
  </LargePair>
{/if}
{#if isAdding && dataset}
  <Dialog label="Add a search" width={560} onclose={() => (isAdding = false)}>
    <FillSearch {dataset} />
  </Dialog>
{/if}

<style>
  .pair {
    display: flex;
    flex: none;
    gap: 16px;
    height: 112px;
    padding: 4px 16px 8px;
    border-bottom: 1px solid var(--line);
    background: var(--panel);
  }
  .isPictured {
    height: clamp(128px, 100vh - 490px, 38vh);
  }
  .invitation {
    justify-content: center;
    gap: 4px;
  }
  .columns {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .status {
    flex: none;
    padding: 2px 16px;
  }
  select {
    max-width: 140px;
    text-overflow: ellipsis;
  }
  label {
    gap: 2px;
  }
</style>
