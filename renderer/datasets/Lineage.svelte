<!-- @component Where a dataset came from, what was made from it, and the commands that make it again. -->
<script lang="ts">
  import { stepsBehind, stepsOf } from '../../core/workbench/lineage.ts';
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import { commandOf, titleOf } from '../jobs/job-actions.ts';
  import CommandLine from '../shared/CommandLine.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import Section from '../shared/Section.svelte';
  import { layers } from '../state/layout.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const { item }: { item: CatalogItem } = $props();

  const PATHS_SHOWN = 20;
  const job = $derived(workbench.job(item.madeBy));
  const steps = $derived(job ? stepsBehind(item.path, stepsOf(workbench.jobs), workbench.operations) : []);
  const own = $derived(steps.at(-1) ?? job);
  const users = $derived(
    workbench.items
      .filter(({ sources, uses = [] }) => [...sources, ...uses].includes(item.path))
      .map(({ path }) => path),
  );
</script>

{#snippet links(title: string, paths: string[])}
  {#if paths.length > 0}
    <Section {title}>
      {#each paths.slice(0, PATHS_SHOWN) as path, index (index)}
        {const known = $derived(workbench.item(path))}
        <button class="plain small row link" title={path} onclick={() => workbench.reopen(path)}>
          {#if known}
            <span class="clip">{known.name}</span><span class="clip grow muted">{known.variant ?? known.title}</span>
          {:else}
            <MiddleClip text={path} tail={28} />
          {/if}
        </button>
      {/each}
    </Section>
  {/if}
{/snippet}

{@render links('Made from', item.sources)}
{#if own}
  <Section title="Made by">
    {#if steps.length > 1}<p class="small">{steps.map(titleOf).join(' → ')}</p>{/if}
    <p class="small"><CommandLine command={commandOf(own)} /></p>
    <div class="links">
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
</style>
