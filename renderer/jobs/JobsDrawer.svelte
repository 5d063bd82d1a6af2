<script lang="ts">
  import { formatDuration } from '../../core/base/wording.ts';
  import { stepsOf } from '../../core/workbench/lineage.ts';
  import { isActive, type Job } from '../../core/workbench/model.ts';
  import CopyButton from '../shared/CopyButton.svelte';
  import Empty from '../shared/Empty.svelte';
  import Splitter from '../shared/Splitter.svelte';
  import { call } from '../state/bridge.ts';
  import { layers, layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { plain, plainLine } from '../state/wording.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { commandOf, retryLabel, titleOf } from './job-actions.ts';
  import JobProgress from './JobProgress.svelte';
  import JobStatus from './JobStatus.svelte';

  const jobs = $derived(workbench.jobs.filter(({ hidden }) => !hidden).toReversed());
  const headline = $derived(jobs.findLast(isActive) ?? jobs.at(0));
  const waiting = $derived(jobs.filter(isActive).length - 1);

  function summaryOf({ operation, status, error, hasFindings, made, text, startedAt = 0, endedAt = 0 }: Job): string {
    if (status === 'interrupted') return 'Boxwood quit before this finished';
    if (error) return plainLine(error, operation);
    if (status !== 'done' || hasFindings) return plain(text?.trim().split('\n').at(-1) ?? '', operation);
    return [formatDuration(endedAt - startedAt), ...made.flatMap((path) => workbench.item(path)?.name ?? [])].join(
      ' · ',
    );
  }
</script>

{#if layout.jobs}<Splitter label="Jobs height" pane="below" min={84} max={400} bind:size={layout.jobsHeight} />{/if}
<section aria-label="Jobs" tabindex="-1" data-pane>
  <div class="row bar">
    <button class="quiet" aria-expanded={layout.jobs} onclick={() => (layout.jobs = !layout.jobs)}>
      <span aria-hidden="true">{layout.jobs ? '▾' : '▸'}</span> Jobs
    </button>
    {#if layout.jobs}
      <span class="grow"></span>
      <button
        class="quiet"
        disabled={!workbench.hasHistory}
        onclick={() => (layers.recipe = stepsOf(jobs.toReversed()))}
      >
        Save as recipe…
      </button>
      <button class="quiet" disabled={jobs.every(isActive)} onclick={() => call('jobs.clear', {})}>
        Clear finished
      </button>
    {:else if headline}
      <span class="muted">{titleOf(headline)}</span>
      <JobStatus job={headline} />
      {#if isActive(headline)}<JobProgress job={headline} />{/if}
      {#if waiting > 0}<span class="muted">{waiting} queued</span>{/if}
    {/if}
  </div>
  {#if layout.jobs}
    <div class="list" style:height="{layout.jobsHeight}px">
      {#if jobs.length === 0}<Empty message="Builds and exports appear here, with their progress." />{/if}
      <ul>
        {#each jobs as job (job.id)}
          <li class="row" data-engine-pid={job.enginePid}>
            <JobStatus {job} />
            <span class="clip title">{titleOf(job)}</span>
            {#if isActive(job)}
              <JobProgress {job} />
            {:else}
              <span class="clip grow muted" title={summaryOf(job)}>{summaryOf(job)}</span>
              {#if workbench.item(job.made[0])}
                <button class="quiet" onclick={() => navigation.openDataset(job.made[0])}>Open</button>
              {/if}
              {#if retryLabel(job)}
                <button class="quiet" onclick={() => call('jobs.retry', { id: job.id })}>{retryLabel(job)}</button>
              {/if}
            {/if}
            <button class="quiet" onclick={() => navigation.openJob(job.id)}>Details</button>
            <CopyButton label="Copy command" text={commandOf(job)} />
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
    max-height: 45vh;
    overflow: auto;
  }
  .title {
    flex: 0 0 160px;
  }
</style>
