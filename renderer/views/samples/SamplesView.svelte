<!-- @component A dataset: its samples in a grid, under a filter. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Facts from '../../shared/Facts.svelte';
  import NoMatches from '../../shared/NoMatches.svelte';
  import SearchField from '../../shared/SearchField.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import SampleDetail from './SampleDetail.svelte';
  import SampleGrid from './SampleGrid.svelte';

  const { item, description, only }: ViewProps<DatasetDescription> = $props();

  const view = viewState({ scrolled: 0 });
  const scope = $derived(scopeAt(item.path));
  /** A filter is applied with Enter, since half of one is an error. */
  let typed = $derived(scope.rule('sql')?.sql ?? '');
  let selected = $state<string>();
  let total = $state<number>();

  const path = $derived(item.path);
  const where = $derived(scope.where);
  const measured = $derived(description.fields.flatMap(({ name, origin }) => (origin === 'source' ? [] : name)));
  const isScanned = $derived(measured.includes('problem'));

  function apply(filter: string): void {
    const sql = filter.trim();
    scope.setRule('sql', sql ? { label: sql, sql } : undefined);
    [typed, selected] = [sql, undefined];
  }

  $effect(() => {
    if (typed === '') untrack(() => apply(''));
  });

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    apply(typed);
  }
</script>

{#snippet detail()}
  {#if selected}<SampleDetail {path} id={selected} />{/if}
{/snippet}

<DatasetFrame {item} selection={selected === undefined ? undefined : detail}>
  {#snippet overview()}<Facts facts={description.facts} stacked />{/snippet}
  <form class="toolbar" aria-label="Filter" {onsubmit}>
    <SearchField
      label="Filter"
      placeholder="Filter, such as {isScanned ? 'problem IS NOT NULL' : `has_words('dog')`}"
      bind:value={typed}
    />
    <button>Apply</button>
    <button type="button" onclick={() => navigation.openForm('dataset tag', { dataset: path, where })}>Tag…</button>
    <span class="muted small count" role="status">
      {#if total !== undefined}
        {where || only ? `${formatCount(total)} of ` : ''}{counted(description.count, 'sample')}
      {/if}
    </span>
  </form>
  <SampleGrid
    {path}
    set={{ where, ids: only?.ids }}
    bind:current={selected}
    bind:selected={scope.selected}
    bind:scrolled={view.scrolled}
    ontotal={(count) => (total = count)}
  >
    {#snippet empty()}
      <NoMatches chips={where ? [{ label: where, remove: () => apply('') }] : []} whenUnfiltered="No samples." />
    {/snippet}
  </SampleGrid>
</DatasetFrame>

<style>
  .count {
    min-width: max-content;
  }
</style>
