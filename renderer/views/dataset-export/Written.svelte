<!-- @component One finished export: what it holds, where it is, and the Python that reads it. -->
<script lang="ts">
  import { counted, formatBytes, formatCount } from '../../../core/base/wording.ts';
  import type { ExportResult } from '../../../core/tools/exporting/export-dataset.ts';
  import { readingCode } from '../../../core/tools/exporting/reading-code.ts';
  import type { Job } from '../../../core/workbench/model.ts';
  import { commandOf } from '../../jobs/job-actions.ts';
  import JobNotes from '../../jobs/JobNotes.svelte';
  import Reveal from '../../jobs/Reveal.svelte';
  import CopyButton from '../../shared/CopyButton.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { call } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { FORMATS } from './design.ts';

  const { job, isNew = false }: { job: Job; isNew?: boolean } = $props();

  const id = $derived(job.id);
  const result = new Loader(() => call('jobs.result', { id }) as Promise<ExportResult | undefined>);
  const isGone = $derived(job.made.some((path) => workbench.missing.includes(path)));
  const when = $derived(new Date(job.endedAt ?? 0).toLocaleString([], { dateStyle: 'medium', timeStyle: 'short' }));
</script>

{#snippet body(written: ExportResult)}
  {const { path, splits } = $derived(written)}
  {const code = $derived(readingCode(written))}
  <div class="row">
    <span class="grow mono muted"><MiddleClip text={path} tail={24} /></span>
    <Reveal {path} />
  </div>
  <p class="muted small">
    {splits
      .map(({ name, count, files }) => `${name}: ${counted(count, 'sample')} in ${counted(files.length, 'file')}`)
      .join(' · ')}
  </p>
  <JobNotes {job} />
  <pre>{code}</pre>
  <div class="links">
    <CopyButton text={code} label="Copy Python" /><CopyButton text={commandOf(job)} label="Copy as command" />
  </div>
{/snippet}

{#if result.value}
  {const { count, total, format, bytes } = $derived(result.value)}
  {const line = $derived(`${formatCount(count)} of ${counted(total, 'sample')} as ${FORMATS[format].title}`)}
  {#if isNew}
    <section class="stack new" aria-label="Exported">
      <h2 role="status">✓ Exported {line} <span class="muted">{formatBytes(bytes)}</span></h2>
      {@render body(result.value)}
    </section>
  {:else}
    <details>
      <summary><span>{line}</span> · {formatBytes(bytes)} · {when}{isGone ? ' · moved or deleted' : ''}</summary>
      <div class="stack">{@render body(result.value)}</div>
    </details>
  {/if}
{/if}

<style>
  .new {
    gap: 4px;
    padding: 12px 12px 8px;
    border-left: 2px solid var(--ok);
    background: var(--panel);
  }
  h2 span {
    margin-left: 4px;
    font-weight: 400;
  }
  summary span {
    color: var(--text);
  }
  details div.stack {
    gap: 4px;
    padding-left: 14px;
  }
  pre {
    margin-top: 4px;
    padding: 8px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--bg);
  }
</style>
