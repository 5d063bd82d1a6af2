<!-- @component A job from start to end: its progress, then its result or error. Its children are actions for an error. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { isActive, type Job } from '../../core/workbench/model.ts';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { plain } from '../state/wording.ts';
  import JobDownloads from './JobDownloads.svelte';
  import JobNotes from './JobNotes.svelte';
  import JobProgress from './JobProgress.svelte';
  import JobStatus from './JobStatus.svelte';

  const { job, children }: { job: Job; children?: Snippet } = $props();
</script>

<section class="stack" aria-label="Outcome">
  {#if job.error}
    <ErrorNote error={job.error} operation={job.operation}>{@render children?.()}</ErrorNote>
  {:else}
    <div class="row">
      <JobStatus {job} />
      {#if isActive(job)}<JobProgress {job} />{/if}
    </div>
    {#if job.text}<pre>{plain(job.text, job.operation)}</pre>{/if}
  {/if}
  <JobDownloads {job} />
  <JobNotes {job} />
</section>
