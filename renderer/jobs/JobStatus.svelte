<!-- @component A job's state as an icon and a word, so that colour is never the only cue. -->
<script lang="ts">
  import type { Job, JobStatus } from '../../core/workbench/model.ts';

  const { job }: { job: Job } = $props();

  /** A check that found faults has the status `failed`, but it ran well, so it is shown as having findings. */
  const hasFindings = $derived(job.hasFindings || (job.status === 'failed' && !job.error && job.operation !== 'run'));
  const status = $derived(job.isCancelling ? 'cancelling' : hasFindings ? 'findings' : job.status);

  const LOOKS: Record<JobStatus | 'findings' | 'cancelling', { text: string; colour: string }> = {
    queued: { text: '○ Queued', colour: 'muted' },
    running: { text: '● Running', colour: 'accent' },
    done: { text: '✓ Done', colour: 'ok' },
    failed: { text: '✕ Failed', colour: 'danger' },
    findings: { text: '! Findings', colour: 'warn' },
    cancelling: { text: '● Cancelling…', colour: 'muted' },
    cancelled: { text: '– Cancelled', colour: 'muted' },
    interrupted: { text: '! Interrupted', colour: 'warn' },
  };
</script>

<span style:color="var(--{LOOKS[status].colour})">{LOOKS[status].text}</span>

<style>
  span {
    flex: none;
    min-width: 96px;
  }
</style>
