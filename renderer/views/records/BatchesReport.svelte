<script lang="ts">
  import { counted, formatArrayType } from '../../../core/base/wording.ts';
  import type { OperationResult } from '../../../core/operations/table.ts';
  import type { ResultProps } from '../../jobs/result-props.ts';
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import LabelBars from './LabelBars.svelte';

  const { result }: ResultProps<OperationResult<'records batches'>> = $props();
</script>

<div class="stack">
  <p>
    {counted(result.batches, 'batch', 'batches')} of {counted(result.batchSize, 'row')}, from {counted(
      result.recordsRead,
      'record',
    )}.
    {#if result.remainder > 0}{counted(result.remainder, 'row')} did not fill a last batch.{/if}
  </p>
  {#each result.labelsBefore as before, task (task)}
    {const after = $derived(result.labelsAfter[task])}
    <Section title="Label {before.label}">
      <LabelBars
        label={before.label}
        stages={[
          { title: 'Before', ...before },
          { title: 'After', ...after },
          { title: 'After, weighted', positives: after.weightedPositives, negatives: after.weightedNegatives },
        ]}
      />
    </Section>
  {/each}
  <Section title="Arrays in each batch">
    <Facts facts={Object.entries(result.features).map(([name, array]) => [name, formatArrayType(array)])} />
  </Section>
</div>

<style>
  div {
    gap: 24px;
  }
</style>
