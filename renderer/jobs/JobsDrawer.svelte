<script lang="ts">
  import { formatDuration } from '../../core/base/wording.ts';
  import { commandLine } from '../../core/operations/spec.ts';
  import { isActive, type Job } from '../../core/workbench/model.ts';
  import CopyButton from '../shared/CopyButton.svelte';
  import Empty from '../shared/Empty.svelte';
  import { call } from '../state/bridge.ts';
  import { layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import JobProgress from './JobProgress.svelte';
  import JobStatus from './JobStatus.svelte';

  const jobs = $derived(workbench.jobs.filter(({ hidden }) => !hidden).toReversed());
  const headline = $derived(jobs.findLast(isActive) ?? jobs.at(0));

  function titleOf({ operation }: Job): string {
    return workbench.spec(operation)?.title ?? operation;
  }

  function summaryOf({ status, error, made, startedAt = 0, endedAt = 0 }: Job): string {
    if (status === 'interrupted') return 'Boxwood quit before this finished';
    if (status !== 'done') return error?.message ?? '';
    return [formatDuration(endedAt - startedAt), ...made].join(' · ');
  }
</script>

<section aria-label="Jobs">
  <div class="row bar">
    <button class="quiet" aria-expanded={layout.jobs} onclick={() => (layout.jobs = !layout.jobs)}>
      <span aria-hidden="true">{layout.jobs ? '▾' : '▸'}</span> Jobs
    </button>
    {#if layout.jobs}
      <span class="grow"></span>
      <button class="quiet" disabled={jobs.every(isActive)} onclick={() => call('jobs.clear', {})}>
        Clear finished
      </button>
    {:else if headline}
      <span class="muted">{titleOf(headline)}</span>
      <JobStatus status={headline.status} />
      {#if isActive(headline)}<JobProgress job={headline} />{/if}
    {/if}
  </div>
  {#if layout.jobs}
    <div class="list">
      {#if jobs.length === 0}<Empty message="Builds and exports appear here, with their progress." />{/if}
      <ul>
        {#each jobs as job (job.id)}
          {const spec = $derived(workbench.spec(job.operation))}
          <li class="row" data-engine-pid={job.enginePid}>
            <JobStatus status={job.status} />
            <span class="clip title">{titleOf(job)}</span>
            {#if isActive(job)}
              <JobProgress {job} />
            {:else}
              <span class="clip grow muted" title={summaryOf(job)}>{summaryOf(job)}</span>
              {#if workbench.item(job.made[0])}
                <button class="quiet" onclick={() => navigation.openDataset(job.made[0])}>Open</button>
              {/if}
              {#if spec}
                <button class="quiet" onclick={() => navigation.openForm(job.operation, job.input, job.id)}>
                  Details
                </button>
                <CopyButton label="Copy command" text={commandLine(spec, job.input)} />
              {/if}
            {/if}
          </li>
        {/each}
      </ul>
    </div>
  {/if}
</section>

<style>
  section {
    border-top: 1px solid var(--line);
    background: var(--panel);
    font: var(--font-table);
  }
  .bar,
  li {
    height: var(--control-height);
    padding: 0 8px;
  }
  li {
    padding-left: 16px;
    border-top: 1px solid var(--line);
  }
  .list {
    height: 140px;
    overflow: auto;
  }
  .title {
    flex: 0 0 160px;
  }
</style>
