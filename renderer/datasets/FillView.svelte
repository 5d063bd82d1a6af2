<!--
  @component A view that has nothing yet, with the one action that fills it. Put it in a DatasetFrame with `ownsPrimary`.
  The jobs go on if the user leaves. When they end, or the user comes back, the tab shows what they made.
-->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { isActive, type CatalogItem, type Job } from '../../core/workbench/model.ts';
  import { canSkipBad, titleOf } from '../jobs/job-actions.ts';
  import JobProgress from '../jobs/JobProgress.svelte';
  import { forgetRun, runJobs, runOf, type JobRequest, type JobStep } from '../jobs/run-jobs.svelte.ts';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { itemsOfTab, TABS } from './tabs.ts';

  interface Props {
    /** The dataset. */
    item: CatalogItem;
    /** One sentence on what the view will show. */
    message: string;
    /** Takes its place while the jobs run. */
    meanwhile?: string;
    /** On the button: `Draw a map`. */
    label: string;
    /** Read at the click. */
    steps: JobStep[];
    /** The form that "Options…" opens, or a function that opens one. By default, the first step's. */
    options?: JobRequest | (() => void);
    /** For a view that shows no attachment, such as a check's result. Called once, while the view is shown. */
    ondone?(jobs: Job[]): void;
    /** Choices or small print, between the sentence and the button. */
    children?: Snippet;
  }
  const { item, message, meanwhile, label, steps, options, ondone, children }: Props = $props();

  const { route } = untrack(() => navigation);
  const tab = TABS.find(({ id }) => route.view === 'dataset' && id === route.tab);
  const key = $derived(`${tab?.id}:${item.path}`);
  const run = $derived(runOf(key));
  const form = $derived(options ?? (typeof steps[0] === 'function' ? undefined : steps[0]));
  /** It is shown even if it could not be attached, since its page has the warning that says why. */
  const made = $derived(run?.status === 'done' ? workbench.item(run.jobs.at(-1)?.made[0] ?? '') : undefined);
  const result = $derived(tab?.kinds && run?.status !== 'running' ? (itemsOfTab(item, tab).at(-1) ?? made) : undefined);

  $effect(() => {
    const [jobs, path] = [run?.status === 'done' ? run.jobs : undefined, result?.path];
    untrack(() => {
      if (jobs) forgetRun(key);
      if (jobs) ondone?.(jobs);
      if (path) navigation.replace({ view: 'dataset', path });
    });
  });

  function openOptions(): void {
    if (typeof form === 'function') form();
    else if (form) navigation.openForm(form.operation, form.input);
  }
</script>

<div class="scroller">
  <section class="stack" aria-label={label}>
    <p class="message">{run?.status === 'running' ? (meanwhile ?? message) : message}</p>
    {#if run?.status === 'running'}
      <p class="muted" role="status">
        {#if run.steps.length > 1}Step {run.step + 1} of {run.steps.length}:{/if}
        {run.job && isActive(run.job) ? titleOf(run.job) : 'Starting'}
      </p>
      <div class="row wide">
        {#if run.job && isActive(run.job)}<JobProgress job={run.job} stacked />{/if}
      </div>
    {:else}
      {@render children?.()}
      {#if run?.error}
        <div class="wide">
          <ErrorNote error={run.error} operation={run.job?.operation}>
            {#if run.job && canSkipBad(run.job)}
              <button onclick={() => run.resume({ skipBad: true })}>Run again, skipping bad items</button>
            {/if}
          </ErrorNote>
        </div>
      {/if}
      <div class="row">
        <button class="primary" onclick={() => runJobs(key, steps)}>{label}</button>
        {#if form}<button onclick={openOptions}>Options…</button>{/if}
      </div>
      {#if run?.status === 'cancelled'}<p class="muted small" role="status">Cancelled.</p>{/if}
    {/if}
  </section>
</div>

<style>
  .scroller {
    display: flex;
    flex: 1;
    min-height: 0;
    overflow: auto;
  }
  section {
    align-items: center;
    gap: 12px;
    width: min(100%, 520px);
    margin: auto;
    padding: 24px;
    text-align: center;
    text-wrap: pretty;
  }
  .message {
    font: var(--font-section);
    font-weight: 400;
    text-wrap: balance;
  }
  .wide {
    align-self: stretch;
    min-height: 64px;
    text-align: left;
  }
</style>
