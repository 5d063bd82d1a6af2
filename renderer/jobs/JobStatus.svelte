<!-- @component A job's state as an icon and a word, so that colour is never the only cue. -->
<script lang="ts">
  import type { JobStatus } from '../../core/workbench/model.ts';

  const { status }: { status: JobStatus } = $props();

  const LOOKS: Record<JobStatus, { text: string; colour: string }> = {
    queued: { text: '○ Queued', colour: 'muted' },
    running: { text: '● Running', colour: 'accent' },
    done: { text: '✓ Done', colour: 'ok' },
    failed: { text: '✕ Failed', colour: 'danger' },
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
