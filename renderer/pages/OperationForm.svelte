<!-- @component The form of any operation, made from its spec. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { commandLine, type FieldSpec, type OperationSpec } from '../../core/operations/spec.ts';
  import { isActive } from '../../core/workbench/model.ts';
  import Field from '../forms/Field.svelte';
  import { Form } from '../forms/form.svelte.ts';
  import JobReport from '../jobs/JobReport.svelte';
  import CommandLine from '../shared/CommandLine.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import Dialog from '../shared/Dialog.svelte';
  import { navigation, type FormRoute } from '../state/navigation.svelte.ts';
  import { FORM_PARTS } from './form-parts.ts';
  import { RESULT_VIEWS } from './result-views.ts';

  const { spec, route }: { spec: OperationSpec; route: FormRoute } = $props();

  const form = untrack(() => new Form(spec, route));
  const parts = $derived(FORM_PARTS[spec.name] ?? {});
  const fields = $derived(spec.fields.filter(({ name }) => name !== 'force' && !parts.covers?.includes(name)));
  const advanced = $derived(fields.filter((field) => field.advanced));
  const command = $derived(commandLine(spec, form.input));
  const sources = $derived(JSON.stringify(spec.fields.map(({ name, role }) => role === 'input' && form.values[name])));

  $effect(() => {
    void sources;
    untrack(() => form.suggestOutputs());
  });
  $effect(() => {
    const job = form.submitted ? form.job : undefined;
    if (job?.made.length) untrack(() => navigation.openDataset(job.made[0]));
    else if (job?.hasResult && RESULT_VIEWS[job.operation]) untrack(() => navigation.openJob(job.id));
  });
  // Going back to this form finds it as it was left.
  $effect(() => {
    const { input } = form;
    untrack(() => Object.assign(route, { input }));
  });

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    void form.submit();
  }
</script>

{#snippet group(shown: FieldSpec[])}
  <div class="fields">
    {#each shown as field (field.name)}<Field {field} bind:value={form.values[field.name]} />{/each}
  </div>
{/snippet}

<form aria-label={spec.title} {onsubmit}>
  <div class="panes">
    <div class="page grow">
      <header>
        <h1>{spec.title}</h1>
        <p class="muted">{spec.summary}</p>
      </header>
      {#if parts.body}<parts.body {form} />{/if}
      {@render group(fields.filter((field) => !field.advanced))}
      {#if advanced.length > 0}
        <details><summary>More options</summary>{@render group(advanced)}</details>
      {/if}
    </div>
    {#if parts.panel}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
      <section class="page panel" aria-label="Preview" tabindex="0"><parts.panel {form} /></section>
    {/if}
  </div>
  <footer class="stack">
    {#if form.job && !form.blockedBy}
      <JobReport job={form.job}>
        {#if form.canSkipBad}<button type="button" onclick={() => form.skipBad()}>
            Run again, skipping bad items
          </button>{/if}
      </JobReport>
    {/if}
    <div class="row">
      <button class="primary" disabled={form.preparing || (form.job && isActive(form.job))}>{spec.title}</button>
      <p class="grow muted small command" title={command}><CommandLine {command} /></p>
      <CopyButton label="Copy command" text={command} />
    </div>
  </footer>
</form>

{#if form.blockedBy}
  <Dialog label="Replace the output?" onclose={() => form.dismiss()}>
    <h2>Replace the output?</h2>
    <p class="mono">{form.blockedBy}</p>
    <p>This already exists. It stays as it is until the new one is complete, and is then lost.</p>
    <div class="row choices">
      <button onclick={() => form.dismiss()}>Keep it</button>
      <button class="primary" onclick={() => form.submit({ force: true })}>Replace</button>
    </div>
  </Dialog>
{/if}

<style>
  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .page {
    gap: 16px;
    padding: 16px 24px;
  }
  .page > :global(*) {
    flex-shrink: 0;
  }
  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .panel {
    flex: 0 0 42%;
    min-width: 0;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(240px, 1fr));
    gap: 16px 24px;
    max-width: 992px;
  }
  summary {
    margin-bottom: 8px;
  }
  footer {
    flex: none;
    max-height: 60%;
    padding: 12px 24px;
    overflow: auto;
    border-top: 1px solid var(--line);
  }
  .command {
    display: -webkit-box;
    margin-left: 8px;
    overflow: hidden;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .choices {
    justify-content: end;
  }
</style>
