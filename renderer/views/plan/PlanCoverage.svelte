<!-- @component A plan is finished, so a dataset's filter cannot change it. This says how far apart the two are. -->
<script lang="ts">
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { PlanDescription } from '../../../core/data/plans/describe.ts';
  import { isActive, LEFT_OUT_TAG, type CatalogItem } from '../../../core/workbench/model.ts';
  import { attachStep } from '../../datasets/training-steps.ts';
  import JobProgress from '../../jobs/JobProgress.svelte';
  import { forgetRun, runJobs, runOf } from '../../jobs/run-jobs.svelte.ts';
  import { withoutLeftOut } from '../../selections/left-out.ts';
  import { tags } from '../../selections/tags.svelte.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { call, query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import type { DatasetScope } from '../../state/scope.svelte.ts';
  import { plainLine } from '../../state/wording.ts';

  const { item, scope, description }: { item: CatalogItem; scope: DatasetScope; description: PlanDescription } =
    $props();

  const coverage = new Loader(async (signal) => {
    void scope.revision;
    const [dataset, [{ text }, ...chained]] = [scope.path, description.datasets];
    const where = await withoutLeftOut(dataset, scope.where);
    const within = where === undefined ? undefined : { dataset, where };
    const count = (path: string, filter: object): Promise<number> =>
      query('lookup text count', { path, filter }, signal);
    let [total, kept] = [0, 0];
    for (const path of [text, ...chained.map((each) => each.text)]) {
      const ids = [...tags.idsWith(path, LEFT_OUT_TAG)];
      if (!within && ids.length === 0 && chained.length === 0) return undefined;
      total += await count(path, {});
      kept += (await count(path, { within })) - (ids.length > 0 ? await count(path, { within, ids }) : 0);
    }
    return { total, kept, text: chained.length === 0 ? text : undefined, within };
  });
  const key = $derived(`replan:${item.path}`);
  const run = $derived(runOf(key));

  $effect(() => {
    const made =
      run?.status === 'done' ? run.jobs.find(({ operation }) => operation === 'buckets')?.made[0] : undefined;
    if (!made) return;
    forgetRun(key);
    navigation.openDataset(made);
  });

  /** A subset of the text DB, and not a new one, so that its tokens and images stay as they are. */
  function replan(source: string): void {
    const [within, { options, datasets }] = [coverage.value?.within, description];
    runJobs(key, [
      async () => {
        const out = tags.idsWith(source, LEFT_OUT_TAG);
        const ids = (await query('lookup text ids', { path: source, filter: { within } })).filter((id) => !out.has(id));
        return { operation: 'subset', input: { source, ids: await call('selections.keep', { ids }) } };
      },
      attachStep(scope.path),
      (_, [{ made }]) => ({ operation: 'buckets', input: { ...options, text: made, images: datasets[0].images } }),
      attachStep(scope.path),
    ]);
  }
</script>

{#if coverage.error || (coverage.value && (scope.where || coverage.value.kept < coverage.value.total))}
  <section class="toolbar small" aria-label="Plan and filter">
    {#if run?.status === 'running' && run.job && isActive(run.job)}
      <JobProgress job={run.job} />
    {:else if coverage.value}
      {const { total, kept, text } = $derived(coverage.value)}
      <p class="grow">
        {#if kept === total}
          The filter keeps all {counted(total, 'text')} that this plan was made from.
        {:else}
          This plan was made from {counted(total, 'text')}, and does not change. {formatCount(total - kept)} of them
          {total - kept === 1 ? 'is' : 'are'} now {scope.where ? 'outside the filter or ' : ''}left out.
        {/if}
      </p>
      {#if text && kept > 0 && kept < total}
        <button class="quiet" onclick={() => replan(text)}>Plan the other {formatCount(kept)}</button>
      {/if}
    {:else if coverage.error}
      <p class="grow">The filter does not apply to this plan. {plainLine(coverage.error)}</p>
    {/if}
  </section>
{/if}
{#if run?.error}<ErrorNote error={run.error} operation={run.job?.operation} />{/if}

<style>
  section {
    background: var(--panel);
  }
</style>
