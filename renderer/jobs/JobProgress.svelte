<!-- @component An unfinished job's bar, rate and time left, with Cancel. -->
<script lang="ts">
  import type { Job } from '../../core/workbench/model.ts';
  import { call } from '../state/bridge.ts';

  const { job, stacked = false }: { job: Job; stacked?: boolean } = $props();

  const text = $derived(job.progress?.text ?? (job.status === 'queued' ? 'Waiting for the job before it' : 'Starting'));
</script>

<div class={['row grow', { stacked }]}>
  <progress aria-label="Progress" value={job.progress?.fraction ?? 0}></progress>
  <span class="clip grow muted" title={text}>{job.isCancelling && stacked ? 'Cancelling…' : text}</span>
  <button type="button" class="quiet" disabled={job.isCancelling} onclick={() => call('jobs.cancel', { id: job.id })}>
    Cancel
  </button>
</div>

<style>
  progress {
    flex: none;
    width: 120px;
  }
  .stacked {
    flex-wrap: wrap;
  }
  .stacked progress {
    width: 100%;
  }
</style>
