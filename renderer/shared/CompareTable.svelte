<!-- @component Things side by side, one to a column. Rows in which they differ are marked. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    /** Each column's labelled values. */
    columns: (readonly (readonly [string, string])[])[];
    heading: Snippet<[number]>;
    /** Each label goes above its values, for long ones in a narrow pane. */
    stacked?: boolean;
  }
  const { label, columns, heading, stacked = false }: Props = $props();

  const names = $derived([...new Set(columns.flat().map(([name]) => name))]);
</script>

<table class={{ stacked }} aria-label={label} style:--columns={columns.length}>
  <thead>
    <tr>
      <td></td>
      {#each columns.keys() as index (index)}<th scope="col">{@render heading(index)}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each names as name (name)}
      {const values = $derived(columns.map((column) => column.find(([each]) => each === name)?.[1] ?? '–'))}
      {const differs = $derived(values.some((value) => value !== values[0]))}
      <tr class={{ differs }}>
        <th scope="row" class="muted">{name}{differs ? ' ≠' : ''}</th>
        {#each values as value, index (index)}<td>{value}</td>{/each}
      </tr>
    {/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    table-layout: fixed;
  }
  thead td {
    width: 104px;
  }
  th,
  td {
    padding: 4px;
    overflow-wrap: anywhere;
  }
  tbody th {
    padding-left: 0;
    font-weight: 400;
  }
  .stacked tr {
    display: grid;
    grid-template-columns: repeat(var(--columns), minmax(0, 1fr));
  }
  .stacked thead td,
  .stacked tbody th {
    grid-column: 1 / -1;
    padding-bottom: 0;
    border: 0;
  }
  @container inspector (width < 260px) {
    tr {
      display: grid;
      grid-template-columns: repeat(var(--columns), minmax(0, 1fr));
    }
    thead td,
    tbody th {
      grid-column: 1 / -1;
      padding-bottom: 0;
      border: 0;
    }
  }
  .differs td {
    background: var(--selected);
  }
</style>
