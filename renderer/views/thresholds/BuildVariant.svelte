<!-- @component The explorer's toolbar, whose last button builds the variant, and what came of that. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { variantName, type BoxRule } from '../../../core/data/images/variants.ts';
  import type { Origin } from '../../../core/tools/browsing/threshold-sample.ts';
  import { isActive, photosOf, type CatalogItem } from '../../../core/workbench/model.ts';
  import JobReport from '../../jobs/JobReport.svelte';
  import JobStatus from '../../jobs/JobStatus.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { call } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { flagsOf } from './estimates.svelte.ts';

  interface Props {
    item: CatalogItem;
    origin: Origin;
    rule: BoxRule;
    compress: boolean;
    /** The folder of variants. Without one, the first build gets a new folder and the later ones join it. */
    root?: string;
    children: Snippet;
  }
  let { item, origin, rule, compress = $bindable(), root, children }: Props = $props();

  const operation = 'images build';
  const view = viewState({ out: undefined as string | undefined });
  let jobId = $state<number>();
  const job = $derived(workbench.job(jobId));

  async function build(): Promise<void> {
    const { source, ...naming } = origin;
    const input = { sources: [source], photos: photosOf(item), ...naming, ...flagsOf(rule), compress };
    const out = root ?? (view.out ??= (await call('jobs.suggestOutputs', { operation, input })).out);
    jobId = await call('jobs.submit', { operation, input: { ...input, out } });
  }

  offerCommands(() => [{ id: 'build-variant', title: 'Build this variant', run: build }]);
</script>

<div class="toolbar">
  {@render children()}
  <span class="grow"></span>
  <label class="row"><input type="checkbox" bind:checked={compress} />Compressed</label>
  <button
    class="primary"
    title={variantName({ rule, compressed: compress })}
    disabled={job && isActive(job)}
    onclick={build}
  >
    Build this variant
  </button>
</div>
{#if job?.made.length}
  <section class="toolbar built" aria-label="Outcome">
    <JobStatus {job} />
    <span class="grow mono"><MiddleClip text={job.made[0]} tail={36} /></span>
    <button class="quiet" onclick={() => navigation.openDataset(job.made[0])}>Open it</button>
  </section>
{:else if job}
  <div class="outcome">
    <JobReport {job}>
      <button onclick={() => navigation.openForm(operation, job.input, job.id)}>Change and run…</button>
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
