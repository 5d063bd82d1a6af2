<!-- @component Marked texts as columns. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import Async from '../../shared/Async.svelte';
  import CompareTable from '../../shared/CompareTable.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';

  const { path, ids }: { path: string; ids: string[] } = $props();

  const MOST_COLUMNS = 3;
  const texts = new Loader((signal) =>
    Promise.all(ids.slice(-MOST_COLUMNS).map((id) => query('lookup text', { path, id }, signal))),
  );
</script>

<h2>{counted(ids.length, 'text')}{ids.length > MOST_COLUMNS ? `, the last ${MOST_COLUMNS} shown` : ''}</h2>
<Async loader={texts}>
  {#snippet children(rows)}
    <CompareTable
      stacked
      label="Marked texts"
      columns={rows.map((row) => [['Tokens', String(row.tokenCount)], ...row.fields])}
    >
      {#snippet heading(index)}<span class="mono">{rows[index].id}</span>{/snippet}
    </CompareTable>
  {/snippet}
</Async>
