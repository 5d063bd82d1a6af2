<!-- @component A strip with the progress of a run of jobs, or with why it failed. -->
<script lang="ts">
  import { isActive } from '../../core/workbench/model.ts';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { canSkipBad, titleOf } from './job-actions.ts';
  import JobProgress from './JobProgress.svelte';
  import { forgetRun, runOf } from './run-jobs.svelte.ts';

  const { key }: { key: string } = $props();

  const run = $derived(runOf(key));
</script>

{#if run?.job && isActive(run.job)}
  <div class="toolbar"><strong>{titleOf(run.job)}</strong><JobProgress job={run.job} /></div>
{:else if run?.error}
  <ErrorNote error={run.error} operation={run.job?.operation}>
    {#if run.job && canSkipBad(run.job)}
      <button onclick={() => run.resume({ skipBad: true })}>Run again, skipping bad items</button>
    {/if}
    <button onclick={() => forgetRun(key)}>Dismiss</button>
  </ErrorNote>
{/if}

<style>
  .toolbar {
    background: var(--panel);
  }
</style>
