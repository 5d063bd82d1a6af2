<!-- @component A control for each field of a dataset. Only those that are open and in sight are counted. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { DatasetDescription } from '../../../../core/data/datasets/describe.ts';
  import { titleOf } from '../../../../core/tools/browsing/facets/facet-rules.ts';
  import { keyOf } from '../../../../core/tools/browsing/facets/facet.ts';
  import type { DatasetScope } from '../../../state/scope.svelte.ts';
  import { saveSetting, setting } from '../../../state/settings.ts';
  import FacetControl from './FacetControl.svelte';
  import { facetsOf, startsOpen } from './facets.ts';
  import SqlBox from './SqlBox.svelte';

  interface Props {
    scope: DatasetScope;
    description: DatasetDescription;
    ids?: string[];
    waits: boolean;
  }
  const { scope, description, ids, waits }: Props = $props();

  const FEW_FACETS = 12;

  const facets = $derived(facetsOf(description));
  let find = $state('');
  const found = $derived(facets.filter((facet) => titleOf(facet).toLowerCase().includes(find.trim().toLowerCase())));
  let opened = $derived(setting<Record<string, boolean | undefined>>(`facets:${scope.path}`) ?? {});

  function toggle(key: string, isOpen: boolean): void {
    saveSetting(`facets:${scope.path}`, (opened = { ...opened, [key]: isOpen }));
  }
</script>

{#snippet fold(key: string, title: string, byDefault: boolean, body: Snippet)}
  {const isOpen = $derived(opened[key] ?? byDefault)}
  <div class="fold" role="group" aria-label={title}>
    <div class="row">
      <button class="plain grow clip title" aria-expanded={isOpen} onclick={() => toggle(key, !isOpen)}>{title}</button>
      {#if scope.rule(key)}
        <button class="quiet" aria-label="Reset {title}" onclick={() => scope.setRule(key)}>Reset</button>
      {/if}
    </div>
    {#if isOpen}{@render body()}{/if}
  </div>
{/snippet}
{#snippet sql()}<SqlBox {scope} />{/snippet}

<section class="small" aria-label="Filters">
  <div class="row head">
    <h2>Filters</h2>
    {#if facets.length > FEW_FACETS}
      <input class="grow" type="search" aria-label="Find a field" placeholder="Find a field" bind:value={find} />
    {/if}
  </div>
  {#each found as facet (keyOf(facet))}
    {#snippet control()}<FacetControl {scope} {facet} {ids} {waits} />{/snippet}
    {@render fold(keyOf(facet), titleOf(facet), startsOpen(facet) || found.length === 1, control)}
  {/each}
  {@render fold('sql', 'SQL', scope.rule('sql') !== undefined, sql)}
</section>

<style>
  section {
    height: 100%;
    padding: 0 16px 8px;
    overflow: hidden auto;
    background: var(--panel);
  }
  .head {
    gap: 16px;
    height: 44px;
  }
  .head input[type='search'] {
    width: 0;
    height: 24px;
  }
  .fold {
    border-top: 1px solid var(--line);
  }
  .fold .title {
    flex: 1;
    font-weight: 600;
    line-height: 30px;
    white-space: nowrap;
  }
  .title::before {
    display: inline-block;
    width: 14px;
    color: var(--muted);
    content: '▸' / '';
  }
  .title[aria-expanded='true']::before {
    content: '▾' / '';
  }
</style>
