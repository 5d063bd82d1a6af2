<!-- @component Plain against compressed, by size and read speed, measured by a job. -->
<script lang="ts">
  import { counted, formatBytes, formatCount, formatShare } from '../../../core/base/wording.ts';
  import type { EncodingComparison, EncodingCost } from '../../../core/data/images/compare-encodings.ts';
  import { describeRule, type BoxRule } from '../../../core/data/images/variants.ts';
  import type { Origin } from '../../../core/tools/browsing/threshold-sample.ts';
  import { isActive } from '../../../core/workbench/model.ts';
  import JobReport from '../../jobs/JobReport.svelte';
  import Async from '../../shared/Async.svelte';
  import CompareTable from '../../shared/CompareTable.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Section from '../../shared/Section.svelte';
  import { call } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { flagsOf } from './estimates.svelte.ts';

  const { origin, rule }: { origin: Origin; rule: BoxRule } = $props();

  const view = viewState({ measured: undefined as { id: number; rule: BoxRule } | undefined });
  const started = $derived(view.measured);
  const job = $derived(workbench.job(started?.id));
  const finishedId = $derived(job?.hasResult ? job.id : undefined);
  const result = new Loader(() =>
    finishedId === undefined ? undefined : (call('jobs.result', { id: finishedId }) as Promise<EncodingComparison>),
  );

  async function measure(): Promise<void> {
    const input = { source: origin.source, annotations: origin.annotations, skipBad: true, ...flagsOf(rule) };
    view.measured = { rule, id: await call('jobs.submit', { operation: 'images compression', input }) };
  }

  function columnOf({ bytesPerImage, imagesPerSecond }: EncodingCost): [string, string][] {
    return [
      ['Per image', formatBytes(bytesPerImage)],
      ['Images read/s', formatCount(imagesPerSecond)],
    ];
  }
</script>

<Section title="Plain or compressed">
  {#if job && finishedId === undefined}<JobReport {job} />{/if}
  <Async loader={result}>
    {#snippet children({ plain, compressed, count, sizeRatio, breakEvenBytesPerSecond })}
      <CompareTable label="Plain or compressed" columns={[plain, compressed].map(columnOf)}>
        {#snippet heading(index)}{index === 0 ? 'Plain' : 'Compressed'}{/snippet}
      </CompareTable>
      <p class="muted small">
        Compressed takes {formatShare(sizeRatio)} of the space{#if breakEvenBytesPerSecond}, and is quicker from a disk
          slower than {formatBytes(breakEvenBytesPerSecond)}/s{/if}. From {counted(count, 'image')}
        ({started && describeRule(started.rule)}), read on one thread.
      </p>
    {/snippet}
  </Async>
  <div><button disabled={job && isActive(job)} onclick={measure}>Measure on a sample</button></div>
</Section>
