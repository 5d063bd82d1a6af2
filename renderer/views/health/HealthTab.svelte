<!-- @component What is wrong with a dataset now, and what its last check found. -->
<script lang="ts">
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import type { CheckResult } from '../../../core/tools/checking/check.ts';
  import { isActive } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import JobProgress from '../../jobs/JobProgress.svelte';
  import { runJobs, runOf, type JobRequest } from '../../jobs/run-jobs.svelte.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { call } from '../../state/bridge.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import Findings from './Findings.svelte';
  import LostParts, { LIVE_FAULTS } from './LostParts.svelte';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const { path } = $derived(item);
  const where = $derived(scopeAt(path).where);
  const check = $derived<JobRequest>({ operation: 'check', input: { paths: [path], where } });
  const last = $derived(
    workbench.jobs.findLast(
      ({ operation, input, hasResult }) => operation === 'check' && hasResult && String(input.paths) === path,
    ),
  );
  const lastId = $derived(last?.id);
  const result = new Loader(() =>
    lastId === undefined ? undefined : (call('jobs.result', { id: lastId }) as Promise<CheckResult>),
  );
  const key = $derived(`health:${path}`);
  const run = $derived(runOf(key));
  const isOutdated = $derived(
    workbench.jobs.some(
      ({ operation, input, status, id }) =>
        id > (lastId ?? Infinity) &&
        status === 'done' &&
        operation !== 'check' &&
        Object.values(input).flat().includes(path),
    ),
  );
  const hasLostParts = $derived(
    description.lostSources.length > 0 || description.attachments.some(({ stale }) => stale),
  );

  /** A check repairs only the DBs that it is given by name. */
  function repair(paths: string[]): void {
    runJobs(key, [{ operation: 'check', input: { paths, repair: true } }, check]);
  }
</script>

<DatasetFrame
  {item}
  ownsPrimary
  covers="check"
  main={result.value && { label: 'Check again', disabled: run?.status === 'running', run: () => runJobs(key, [check]) }}
  records={{ onlySelected: true }}
>
  {#if hasLostParts || result.value}
    <div class={['page', { short: !result.value }]}>
      {#if hasLostParts}<LostParts {item} {description} />{/if}
      {#if last && result.value}
        {#if run?.status === 'running' && run.job && isActive(run.job)}
          <div class="row"><JobProgress job={run.job} /></div>
        {:else if run?.error}
          <ErrorNote error={run.error} operation={run.job?.operation} />
        {/if}
        <Findings
          result={result.value}
          except={LIVE_FAULTS}
          hasOthers={hasLostParts}
          isBusy={run?.status === 'running'}
          onrepair={repair}
        >
          Checked {new Date(last.endedAt ?? 0).toLocaleString('en-GB', { dateStyle: 'medium', timeStyle: 'short' })},
          {last.input.where ? `on the samples where ${last.input.where as string}` : 'on all samples'}.
          {#if last.input.where !== where}The filter has changed since.{/if}
          {#if isOutdated}Other jobs have run on the dataset since.{/if}
        </Findings>
      {/if}
    </div>
  {/if}
  {#if !last || result.error}
    <FillView
      {item}
      message="A check looks for lost photos{where
        ? ' among what the filter keeps'
        : ''}, and reads everything that is attached."
      label="Check"
      steps={[check]}
    >
      <p class="muted small">It changes nothing.</p>
    </FillView>
  {/if}
</DatasetFrame>

<style>
  .short {
    flex: 0 1 auto;
  }
</style>
