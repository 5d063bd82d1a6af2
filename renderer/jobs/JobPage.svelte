<!-- @component One job: its progress, then its result, with its command and its log. -->
<script lang="ts">
  import { commandLine } from '../../core/operations/spec.ts';
  import { isActive, type Job } from '../../core/workbench/model.ts';
  import Async from '../shared/Async.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import { call } from '../state/bridge.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import JobOutcome from './JobOutcome.svelte';
  import { RESULT_VIEWS } from './result-views.ts';

  const { job }: { job: Job } = $props();

  const spec = $derived(workbench.spec(job.operation));
  const View = $derived(job.hasResult ? RESULT_VIEWS[job.operation] : undefined);
  const id = $derived(job.id);
  const result = new Loader(() => View && call('jobs.result', { id }));
</script>

<header class="toolbar">
  <h1 class="clip grow">{spec?.title ?? job.operation}</h1>
  {#if spec}
    <CopyButton label="Copy command" text={commandLine(spec, job.input)} />
    <button disabled={isActive(job)} onclick={() => navigation.openForm(job.operation, job.input)}>Change…</button>
  {/if}
</header>
<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<div class="page grow" tabindex="0">
  {#if View}
    <Async loader={result}>
      {#snippet children(value)}<View {job} result={value as never} />{/snippet}
    </Async>
  {:else}
    <JobOutcome {job} />
  {/if}
</div>

<style>
  header {
    padding: 12px 24px;
  }
  .page {
    gap: 16px;
    padding: 16px 24px;
  }
  .page > :global(*) {
    flex-shrink: 0;
  }
</style>
