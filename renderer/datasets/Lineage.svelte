<!-- @component Where a dataset came from, what was made from it, and the commands that make it again. -->
<script lang="ts">
  import { stepsBehind, stepsOf } from '../../core/workbench/lineage.ts';
  import type { LibraryItem } from '../../core/workbench/model.ts';
  import { commandOf, titleOf } from '../jobs/job-actions.ts';
  import JobNotes from '../jobs/JobNotes.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import Section from '../shared/Section.svelte';
  import { layers } from '../state/layout.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const { item }: { item: LibraryItem } = $props();

  const PATHS_SHOWN = 20;
  const job = $derived(workbench.job(item.madeBy));
  const steps = $derived(job ? stepsBehind(item.path, stepsOf(workbench.jobs), workbench.operations) : []);
  const own = $derived(steps.at(-1) ?? job);
  const users = $derived(
    workbench.library.filter(({ sources }) => sources.includes(item.path)).map(({ path }) => path),
  );
</script>

{#snippet links(title: string, paths: string[])}
  {#if paths.length > 0}
    <Section {title}>
      {#each paths.slice(0, PATHS_SHOWN) as path, index (index)}
        <button class="plain small link" onclick={() => workbench.reopen(path)}>
          <MiddleClip text={path} tail={28} />
        </button>
      {/each}
    </Section>
  {/if}
{/snippet}

{#if job}
  <JobNotes {job} />
{:else if item.sources.length === 0}
  <p class="muted small">It was opened from disk, and does not record what it was made from.</p>
{/if}
{@render links('Made from', item.sources)}
{#if own}
  <Section title="Made by">
    {#if steps.length > 1}<p class="small">{steps.map(titleOf).join(' → ')}</p>{/if}
    <code>{commandOf(own)}</code>
    <div class="actions">
      <CopyButton label="Copy command" text={commandOf(own)} />
      {#if steps.length > 0}<button class="quiet" onclick={() => (layers.recipe = steps)}>Save as recipe…</button>{/if}
    </div>
  </Section>
{/if}
{@render links('Used by', users)}

<style>
  .link {
    min-height: 24px;
    color: var(--accent);
  }
  .actions {
    margin-left: -8px;
  }
</style>
