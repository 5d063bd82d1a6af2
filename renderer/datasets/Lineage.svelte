<!-- @component Where a dataset came from, and the command that makes it again. -->
<script lang="ts">
  import { commandLine } from '../../core/operations/spec.ts';
  import type { LibraryItem } from '../../core/workbench/model.ts';
  import JobNotes from '../jobs/JobNotes.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import Section from '../shared/Section.svelte';
  import { workbench } from '../state/workbench.svelte.ts';

  const { item }: { item: LibraryItem } = $props();

  const SOURCES_SHOWN = 20;
  const job = $derived(workbench.job(item.madeBy));
  const spec = $derived(job && workbench.spec(job.operation));
</script>

{#if job}
  <JobNotes {job} />
{:else if item.sources.length === 0}
  <p class="muted small">It was opened from disk, and does not record what it was made from.</p>
{/if}
{#if item.sources.length > 0}
  <Section title="Made from">
    {#each item.sources.slice(0, SOURCES_SHOWN) as source, index (index)}
      <button class="plain small source" onclick={() => workbench.open([source])}>
        <MiddleClip text={source} tail={28} />
      </button>
    {/each}
  </Section>
{/if}
{#if job && spec}
  {const command = $derived(commandLine(spec, job.input))}
  <Section title="Made by">
    <code>{command}</code>
    <div class="copy"><CopyButton label="Copy command" text={command} /></div>
  </Section>
{/if}

<style>
  .source {
    min-height: 24px;
    color: var(--accent);
  }
  .copy {
    margin-left: -8px;
  }
</style>
