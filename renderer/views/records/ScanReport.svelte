<script lang="ts">
  import { counted, someOf } from '../../../core/base/wording.ts';
  import type { OperationResult } from '../../../core/operations/table.ts';
  import type { ResultProps } from '../../jobs/result-props.ts';
  import FeatureTable from './FeatureTable.svelte';

  const { result }: ResultProps<OperationResult<'records scan'>> = $props();
</script>

<p class="toolbar">
  {counted(result.count, 'record')} in {counted(result.files.length, 'file')}.
  {#if result.missing.length > 0}Missing: {someOf(result.missing)}.{/if}
</p>
<FeatureTable
  count={result.count}
  features={Object.entries(result.features).map(([name, stats]) => ({ name, ...stats }))}
/>
