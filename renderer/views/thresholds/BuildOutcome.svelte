<!-- @component What came of building a variant. -->
<script lang="ts">
  import type { Job } from '../../../core/workbench/model.ts';
  import JobReport from '../../jobs/JobReport.svelte';
  import JobStatus from '../../jobs/JobStatus.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';

  const { job }: { job: Job } = $props();
</script>

{#if job.made.length > 0}
  <section class="toolbar built" aria-label="Outcome">
    <JobStatus {job} />
    <span class="grow mono"><MiddleClip text={job.made[0]} tail={36} /></span>
    <button class="quiet" onclick={() => navigation.openDataset(job.made[0])}>Open it</button>
  </section>
{:else}
  <div class="outcome">
    <JobReport {job}>
      <button onclick={() => navigation.openForm(job.operation, job.input, job.id)}>Change and run…</button>
    </JobReport>
  </div>
{/if}

<style>
  .built,
  .outcome {
    background: var(--panel);
  }
  .outcome {
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
</style>
