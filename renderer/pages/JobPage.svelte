<!-- @component One job: its progress, then its result, with its command and its log. -->
<script lang="ts">
  import { isActive, type Job } from '../../core/workbench/model.ts';
  import { commandOf, retryLabel, titleOf } from '../jobs/job-actions.ts';
  import JobDownloads from '../jobs/JobDownloads.svelte';
  import JobNotes from '../jobs/JobNotes.svelte';
  import JobReport from '../jobs/JobReport.svelte';
  import Async from '../shared/Async.svelte';
  import CommandLine from '../shared/CommandLine.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import Section from '../shared/Section.svelte';
  import { call } from '../state/bridge.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { plain } from '../state/wording.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { RESULT_VIEWS } from './result-views.ts';

  const { job }: { job: Job } = $props();

  const View = $derived(job.hasResult ? RESULT_VIEWS[job.operation] : undefined);
  const id = $derived(job.id);
  const result = new Loader(() => View && call('jobs.result', { id }));
  const log = $derived(
    (job.log ?? [])
      .map(({ at, text }) => `${new Date(at).toLocaleTimeString('en-GB')}  ${plain(text, job.operation)}`)
      .join('\n'),
  );
  const made = $derived(job.made.flatMap((path) => workbench.item(path) ?? []));
</script>

<header class="toolbar">
  <h1 class="clip">{titleOf(job)}</h1>
  <span class="grow muted small">
    {job.startedAt && new Date(job.startedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' })}
  </span>
  {#if workbench.spec(job.operation)}
    <button disabled={isActive(job)} onclick={() => navigation.openForm(job.operation, job.input, job.error && id)}>
      Change and run…
    </button>
  {/if}
  {#if retryLabel(job)}
    <button class="primary" onclick={async () => navigation.openJob(await call('jobs.retry', { id }))}>
      {retryLabel(job)}
    </button>
  {/if}
</header>
<div class="page grow">
  {#if View}
    <Async loader={result}>
      {#snippet children(value)}<View {job} result={value as never} />{/snippet}
    </Async>
    <JobDownloads {job} />
    <JobNotes {job} />
  {:else}
    <JobReport {job} />
  {/if}
  {#if made.length > 0}
    <Section title="Made">
      <div class="row wrap">
        {#each made as { path, name, title } (path)}
          <button title={path} onclick={() => navigation.openDataset(path)}>
            {name} <span class="muted">{title}</span>
          </button>
        {/each}
      </div>
    </Section>
  {/if}
  <Section title="Command">
    <div class="row">
      <p class="grow small"><CommandLine command={commandOf(job)} /></p>
      <CopyButton label="Copy command" text={commandOf(job)} />
    </div>
  </Section>
  {#if log}
    <Section title="Log">
      <div class="row log">
        <pre class="grow muted">{log}</pre>
        <CopyButton label="Copy log" text={log} />
      </div>
    </Section>
  {/if}
</div>

<style>
  header {
    padding: 12px 24px;
  }
  .page {
    padding: 16px 24px;
  }
  .page > :global(*) {
    flex-shrink: 0;
  }
  .wrap {
    flex-wrap: wrap;
  }
  .log {
    align-items: start;
  }
</style>
