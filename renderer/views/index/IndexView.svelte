<!-- @component Searches an index, alone or beside another. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { formatParameters, type SearchParameters } from '../../../core/compute/vectors/hits.ts';
  import type { IndexDescription } from '../../../core/data/indexes/describe.ts';
  import { FACT } from '../../../core/data/kind.ts';
  import { commandLine } from '../../../core/operations/spec.ts';
  import type { Hit, Neighbours, Question } from '../../../core/tools/browsing/neighbours.ts';
  import type { CatalogItem } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { tags } from '../../selections/tags.svelte.ts';
  import CopyButton from '../../shared/CopyButton.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { imagesFor, offerFindSimilar, originsOf } from '../images/catalog-indexes.ts';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import { ClassNames } from '../photos/class-names.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import HitColumn from './HitColumn.svelte';
  import HitDetail from './HitDetail.svelte';
  import PinnedQuery from './PinnedQuery.svelte';
  import RecallCurve from './RecallCurve.svelte';
  import { saveHits } from './save-hits.ts';
  import SearchBar from './SearchBar.svelte';

  const { item, description, startKey, only }: ViewProps<IndexDescription> = $props();

  const HIT_COUNTS = [12, 24, 48, 96, 192];
  const MOST_IDS_LISTED = 1000;
  const view = viewState(
    {
      question: untrack((): Question => ({ id: startKey ?? only?.ids[0] })),
      preview: '',
      k: 24,
      rival: '',
      setting: '',
    },
    { steps: ['question'] },
  );
  let selected = $state.raw<string[]>([]);
  let scroller = $state<HTMLElement>();

  const { model, pool, tuning } = $derived(description);
  const readsText = $derived(model !== undefined && !description.isDetected);
  const isAsked = $derived(Object.values(view.question).some((given) => given !== undefined));
  const parameters = $derived(
    tuning?.curve.find((point) => formatParameters(point.parameters) === view.setting)?.parameters,
  );
  const rivals = $derived(workbench.itemsOf('index').filter(({ path }) => path !== item.path));
  const rival = $derived(rivals.find(({ path }) => path === view.rival));
  /** The DB whose records the hits are. Tags, subsets and exports then act on that. */
  const origin = untrack(() => {
    const [first, ...others] = originsOf(item);
    return others.length > 0 ? undefined : workbench.itemsOf('image-db', 'text-db').find(({ path }) => path === first);
  });
  const classes = origin?.kind === 'image-db' ? new ClassNames(origin.path) : undefined;
  const names = $derived(classes?.names ?? []);

  const answer = new Loader((signal) =>
    readsText && !isAsked ? undefined : search(item, view.question, signal, parameters),
  );
  const found = $derived(answer.value);
  const rivalAnswer = new Loader((signal) =>
    rival && (isAsked || found) ? search(rival, isAsked ? view.question : { id: found?.query?.id }, signal) : undefined,
  );
  /** Whether the compared index is of the same DB, so that its hits can join the selection. */
  const sharesRecords = $derived(origin && rival && originsOf(rival).every((path) => path === origin.path));
  const hits = $derived(found?.hits ?? []);
  const rivalHits = $derived(rivalAnswer.value?.hits ?? []);
  const chosen = $derived(selected.flatMap((id) => [...hits, ...rivalHits].find((hit) => hit.id === id) ?? []));
  const records = $derived({
    of: origin,
    noun: pool === 'regions' && origin ? 'image' : undefined,
    selected: recordIds(chosen),
    filtered: { count: recordIds(hits).length, ids: () => recordIds(hits) },
    clear: () => (selected = []),
  });
  const command = $derived.by(() => {
    const spec = workbench.spec('index search');
    // Unlike the window, the command counts a query that the index holds as a hit, so it asks for one more.
    const k = view.k + (found?.query ? 1 : 0);
    return spec && found?.repeatable && commandLine(spec, { index: item.path, ...found.repeatable, k, ...parameters });
  });

  offerHidingBoxes();
  offerFindSimilar(
    () => chosen.at(-1)?.id,
    (id) => ask({ id }),
  );
  $effect(() => void (origin && tags.load(origin.path)));

  function search(
    index: CatalogItem,
    question: Question,
    signal: AbortSignal,
    parameters?: SearchParameters,
  ): Promise<Neighbours | null> {
    const input = { index: index.path, ...question, k: view.k, parameters, images: imagesFor(index) };
    return query('lookup neighbours', input, signal);
  }

  function ask(question: Question, preview = ''): void {
    [view.question, view.preview, selected] = [question, preview, []];
    scroller?.scrollTo(0, 0);
  }

  function recordOf({ id, card }: Hit): { path: string; id: string } {
    return { path: (origin ?? item).path, id: (origin?.kind === 'image-db' && card?.key) || id };
  }

  function recordIds(some: Hit[]): string[] {
    return [...new Set(some.map((hit) => recordOf(hit).id))];
  }

  /** From 1, and 0 if it is not there. A region and the image that it is in count as the same. */
  function rankIn(others: Hit[], hit: Hit): number {
    const isPartOf = (part: Hit, whole: Hit): boolean => part.id === `${whole.id}#${part.row}`;
    return others.findIndex((other) => other.id === hit.id || isPartOf(other, hit) || isPartOf(hit, other)) + 1;
  }
</script>

{#snippet selection()}
  <HitDetail hit={chosen[0]} pooled={pool !== undefined} {names} onsearch={(id) => ask({ id })} />
{/snippet}

<DatasetFrame {item} {records} ownsPrimary selection={chosen.length === 1 ? selection : undefined}>
  <SearchBar index={item.path} hasModel={model !== undefined} {readsText} question={view.question} onask={ask} />
  {#if isAsked || found}
    <PinnedQuery question={view.question} preview={view.preview} subject={found?.query} {pool} {names} onask={ask} />
    <div class="toolbar">
      {#if only}
        <select aria-label="Query" bind:value={() => view.question.id, (id) => ask({ id })}>
          {#each only.ids.slice(0, MOST_IDS_LISTED) as id (id)}<option>{id}</option>{/each}
        </select>
      {/if}
      <select aria-label="Number of hits" bind:value={view.k}>
        {#each HIT_COUNTS as count (count)}<option value={count}>{count} hits</option>{/each}
      </select>
      {#if rivals.length > 0}
        <select aria-label="Compare with" bind:value={() => rival?.path ?? '', (path) => (view.rival = path)}>
          <option value="">{rival ? 'No comparison' : 'Compare with…'}</option>
          {#each rivals as { path, name } (path)}<option value={path}>Against {name}</option>{/each}
        </select>
      {/if}
      <span class="grow clip small" role="status">
        {#if found && rivalAnswer.value}{hits.filter((hit) => rankIn(rivalHits, hit)).length} of {hits.length} in both{/if}
      </span>
      {#if command}<CopyButton label="Copy as command" text={command} />{/if}
      {#if found}<button class="quiet" onclick={() => saveHits(item.path, view.question, found)}>
          Save hits…
        </button>{/if}
    </div>
  {/if}
  {#if isAsked || found || answer.loading || answer.error}
    <div class="page columns" bind:this={scroller}>
      <HitColumn
        name={item.name}
        {answer}
        otherRank={rival && ((hit) => rankIn(rivalHits, hit))}
        {recordOf}
        onchoose={({ id }) => ask({ id })}
        bind:selected
      />
      {#if rival}
        <HitColumn
          name={rival.name}
          answer={rivalAnswer}
          otherRank={(hit) => rankIn(hits, hit)}
          {recordOf}
          onchoose={({ id }) => ask({ id })}
          bind:selected={() => (sharesRecords ? selected : undefined), (ids = []) => (selected = ids)}
        />
      {/if}
    </div>
  {:else if readsText}
    <Empty message="Describe what to find. If the model reads photos too, as CLIP does, you can drop one here." />
  {:else}
    <Empty message="Type an id to see the vectors nearest to it. Vectors without ids are numbered from 0." />
  {/if}
  {#snippet overview()}
    {#if tuning}<Section title="Recall and latency"><RecallCurve {tuning} bind:setting={view.setting} /></Section>{/if}
    <Facts facts={description.facts} except={[FACT.builtFrom]} />
    {#if !model}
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

<style>
  .columns {
    flex: 1;
    flex-direction: row;
    align-items: start;
    gap: 16px;
    padding: 8px 12px;
  }
  select {
    max-width: 180px;
  }
</style>
