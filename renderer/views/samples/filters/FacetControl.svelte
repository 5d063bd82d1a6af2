<!-- @component The counts of one field under the filter's other rules, and the controls for its own rule. -->
<script lang="ts">
  import { formatCount } from '../../../../core/base/wording.ts';
  import {
    facetRule,
    titleOf,
    valueLabel,
    type FacetChoice,
  } from '../../../../core/tools/browsing/facets/facet-rules.ts';
  import { isMultiple, keyOf, type Facet, type FacetValue } from '../../../../core/tools/browsing/facets/facet.ts';
  import { Loader } from '../../../shared/loader.svelte.ts';
  import { query } from '../../../state/bridge.ts';
  import { whereOf, type DatasetScope } from '../../../state/scope.svelte.ts';
  import CountRow from './CountRow.svelte';
  import FacetHistogram from './FacetHistogram.svelte';

  interface Props {
    scope: DatasetScope;
    facet: Facet;
    /** The view shows only these samples. */
    ids?: string[];
    /** The grid is loading, and goes first. */
    waits: boolean;
  }
  const { scope, facet, ids, waits }: Props = $props();

  const FIRST_VALUES = 6;
  const MORE_VALUES = 24;
  const MOST_VALUES = 1000;

  const key = $derived(keyOf(facet));
  const title = $derived(titleOf(facet));
  const choice = $derived((scope.rule(key)?.value ?? {}) as FacetChoice);
  const chosen = $derived(choice.values ?? []);
  let most = $state(FIRST_VALUES);
  let find = $state('');
  let isInSight = $state(false);

  const wanted = $derived.by(() => {
    const where = whereOf(scope.rules.filter((rule) => rule.key !== key || choice.match === 'all'));
    return JSON.stringify([{ path: scope.path, facet, where, most, find, chosen }, scope.revision]);
  });
  /** Out of sight it keeps its last counts, and asks for none. */
  let asked = $state<string>();
  $effect(() => {
    if (isInSight && !waits) asked = wanted;
  });
  const loader = new Loader((signal) => {
    if (asked === undefined) return undefined;
    const [request] = JSON.parse(asked) as [{ path: string; facet: Facet; most: number }];
    return query('lookup facet', { ...request, ids }, signal);
  });
  const counts = $derived(loader.value);

  function choose(changes: FacetChoice): void {
    const value = { ...choice, ...changes };
    const rule = facetRule(facet, value);
    scope.setRule(key, rule && { ...rule, value });
  }

  function tick(value: FacetValue, checked: boolean): void {
    choose({ values: checked ? [...chosen, value] : chosen.filter((other) => other !== value), present: undefined });
  }

  function watch(element: Element): () => void {
    const observer = new IntersectionObserver((entries) => (isInSight = entries.at(-1)?.isIntersecting ?? false));
    observer.observe(element);
    return () => observer.disconnect();
  }
</script>

<div
  class={['control', { awaited: !counts && !loader.error }]}
  aria-busy={loader.loading || asked !== wanted}
  data-counting={(isInSight && (loader.loading || asked !== wanted)) || undefined}
  {@attach watch}
>
  {#if loader.error}
    <p class="muted" title={loader.error.message}>It cannot be counted under this filter.</p>
  {:else if counts?.kind === 'histogram'}
    <FacetHistogram
      {title}
      {counts}
      range={{ from: choice.from, to: choice.to, below: choice.below }}
      onchange={({ from, to, below }) => choose({ from, to, below, present: undefined })}
    />
  {:else if counts?.kind === 'values'}
    {const largest = $derived(Math.max(1, ...counts.values.map(([, count]) => count)))}
    {#if counts.distinct > 2 * FIRST_VALUES}
      <input
        type="search"
        aria-label="Find in {title}"
        placeholder="Find among {formatCount(counts.distinct)} values"
        bind:value={find}
      />
    {/if}
    <div>
      {#each counts.values as [value, count] (value)}
        <CountRow
          label={valueLabel(facet, value)}
          {count}
          most={largest}
          checked={chosen.includes(value)}
          onchange={(checked) => tick(value, checked)}
        />
      {:else}
        {#if find}<p class="muted">No value contains this.</p>{/if}
        {#if facet.of === 'tags' && !find}<p class="muted">Select samples and press T to tag them.</p>{/if}
      {/each}
    </div>
    {#if (counts.others > 0 && most < MOST_VALUES) || most > FIRST_VALUES}
      <div class="links">
        {#if counts.others > 0 && most < MOST_VALUES}
          <button class="quiet" onclick={() => (most = Math.min(MOST_VALUES, most * 2 + MORE_VALUES))}>
            {formatCount(counts.others)} more
          </button>
        {/if}
        {#if most > FIRST_VALUES}<button class="quiet" onclick={() => (most = FIRST_VALUES)}>Fewer</button>{/if}
      </div>
    {/if}
  {:else if counts && !(facet.of === 'field' && facet.type === 'bytes')}
    <input
      type="search"
      aria-label="{title} contains"
      placeholder="Contains…"
      value={choice.contains ?? ''}
      onchange={({ currentTarget }) => choose({ contains: currentTarget.value, present: undefined })}
    />
  {/if}
  {#if counts && ((counts.hasMissing && !(counts.kind === 'values' && counts.distinct === 0)) || choice.missing || choice.present)}
    <div class="presence">
      <CountRow
        label="Any value"
        count={counts.total - counts.missing}
        most={counts.total}
        isAside
        checked={choice.present ?? false}
        onchange={(present) =>
          choose({ present, values: [], contains: '', from: undefined, to: undefined, below: undefined })}
      />
      <CountRow
        label="No value"
        count={counts.missing}
        most={counts.total}
        isAside
        checked={choice.missing ?? false}
        onchange={(missing) => choose({ missing })}
      />
    </div>
  {/if}
  {#if scope.rule(key)}
    <select
      aria-label="{title}, which samples"
      value={choice.match ?? ''}
      onchange={({ currentTarget }) => choose({ match: (currentTarget.value || undefined) as FacetChoice['match'] })}
    >
      <option value="">Show these</option>
      {#if isMultiple(facet)}<option value="all">Show those with all</option>{/if}
      <option value="none">Hide these</option>
    </select>
  {/if}
</div>

<style>
  .control {
    display: flex;
    flex-direction: column;
    gap: 4px;
    padding-bottom: 8px;
  }
  .presence {
    display: flex;
    flex-wrap: wrap;
    gap: 0 16px;
  }
  .presence > :global(*) {
    flex: 1 0 max-content;
  }
  .presence :global(.grow) {
    flex-basis: auto;
  }
  .awaited {
    height: 96px;
  }
  .control > :is(input[type='search'], select) {
    width: 100%;
    height: 24px;
    padding: 0 4px;
  }
</style>
