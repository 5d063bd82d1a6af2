<!-- @component What a job skipped or warned of. -->
<script lang="ts">
  import { counted } from '../../core/base/wording.ts';
  import type { Job } from '../../core/workbench/model.ts';
  import { plain } from '../state/wording.ts';

  const { job }: { job: Job } = $props();
</script>

{#snippet notes(summary: string, lines: string[])}
  <details>
    <summary>{summary}</summary>
    <ul class="stack small">
      {#each lines as line, index (index)}<li>{plain(line, job.operation)}</li>{/each}
    </ul>
  </details>
{/snippet}

{#if job.skipped}{@render notes(`Skipped ${counted(job.skipped.count, 'bad item')}`, job.skipped.reasons)}{/if}
{#if job.warnings.length > 0}{@render notes(counted(job.warnings.length, 'warning'), job.warnings)}{/if}

<style>
  summary {
    color: var(--warn);
  }
  li {
    overflow-wrap: anywhere;
  }
</style>
