<!-- @component An unfinished job's bar, rate and time left, with Cancel. -->
<script lang="ts">
  import type { Job } from '../../core/workbench/model.ts';
  import { call } from '../state/bridge.ts';

  const { job }: { job: Job } = $props();
</script>

<div class="row grow">
  <progress aria-label="Progress" value={job.progress?.fraction ?? 0}></progress>
  <span class="clip grow muted">
    {job.progress?.text ?? (job.status === 'queued' ? 'Waiting for the job before it' : 'Starting')}
  </span>
  <button type="button" class="quiet" onclick={() => call('jobs.cancel', { id: job.id })}>Cancel</button>
</div>

<style>
  progress {
    flex: none;
    width: 120px;
  }
</style>
