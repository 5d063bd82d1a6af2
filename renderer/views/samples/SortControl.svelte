<script lang="ts" module>
  export interface Sort {
    field: string;
    descending: boolean;
  }

  /** As `--sort` takes it. */
  export function sortText({ field, descending }: Sort): string {
    return descending ? `${field} desc` : field;
  }
</script>

<script lang="ts">
  import { titleOf } from '../../../core/tools/browsing/facets/facet-rules.ts';
  import type { Facet } from '../../../core/tools/browsing/facets/facet.ts';
  import Menu, { type MenuAction } from '../../shared/Menu.svelte';

  let { facets, sort = $bindable() }: { facets: Facet[]; sort: Sort | undefined } = $props();

  const fields = $derived(facets.filter((facet) => facet.of === 'field'));
  const actions: MenuAction[] = $derived([
    { label: 'The dataset’s own order', run: () => (sort = undefined) },
    ...fields.map((facet) => ({
      label: titleOf(facet),
      group: 'Sort by',
      run: () => (sort = { field: facet.name, descending: false }),
    })),
  ]);
  const sorted = $derived(fields.find(({ name }) => name === sort?.field));
</script>

<div>
  <Menu label={sorted ? `Sort by ${titleOf(sorted)}` : 'Sort'} text={sorted && `${titleOf(sorted)} ▾`} {actions} />
  {#if sort}
    {const { field, descending } = $derived(sort)}
    {const order = $derived(descending ? 'Highest first' : 'Lowest first')}
    <button aria-label={order} title={order} onclick={() => (sort = { field, descending: !descending })}>
      {descending ? '↓' : '↑'}
    </button>
  {/if}
</div>

<style>
  div {
    display: flex;
    flex: none;
    gap: 2px;
  }
  div > :global(button) {
    max-width: 124px;
    padding: 0 8px;
    overflow: hidden;
    text-overflow: ellipsis;
  }
</style>
