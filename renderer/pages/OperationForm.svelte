<!-- @component The form of any operation: laid out by its design, or else made from its spec. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { someOf } from '../../core/base/wording.ts';
  import { commandLine, type OperationSpec } from '../../core/operations/spec.ts';
  import { fieldsIn } from '../forms/design.ts';
  import { type Piece } from '../forms/form.svelte.ts';
  import { isGiven } from '../forms/form-values.ts';
  import { Form } from '../forms/form.svelte.ts';
  import { isKeptSelection } from '../forms/catalog-words.ts';
  import Pieces from '../forms/Pieces.svelte';
  import Problem from '../forms/Problem.svelte';
  import ReplaceDialog from '../forms/ReplaceDialog.svelte';
  import JobReport from '../jobs/JobReport.svelte';
  import CommandLine from '../shared/CommandLine.svelte';
  import CopyButton from '../shared/CopyButton.svelte';
  import { navigation, type FormRoute } from '../state/navigation.svelte.ts';
  import { droppedPaths, hasFiles } from '../state/system.ts';
  import { plain } from '../state/wording.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { FORM_DESIGNS } from './form-designs.ts';
  import { RESULT_VIEWS } from './result-views.ts';

  const { spec, route }: { spec: OperationSpec; route: FormRoute } = $props();

  const form = untrack(() => new Form(spec, route, FORM_DESIGNS[spec.name]));
  const { design, review } = form;
  const { main, folded, foldedNames } = layOut();
  const command = $derived(commandLine(spec, form.input));
  const changed = $derived.by(() => {
    const { typed } = form;
    return spec.fields.filter(
      ({ name, default: usual }) => isGiven(typed[name]) && String(typed[name]) !== String(usual),
    );
  });
  /** The sentence says what a selection holds, which its file's name does not. */
  const hidden = $derived([
    ...(design.idle?.(form) ?? []).filter((name) => !changed.some((field) => field.name === name)),
    ...(design.hasForecast && isKeptSelection(form.typed.ids) ? ['ids'] : []),
  ]);
  const changedInFold = $derived(changed.filter(({ name }) => foldedNames.includes(name)).map(({ label }) => label));
  /** Those that have no field in sight to stand beside. */
  const general = $derived.by(() => {
    const unchosen = form.switches.flatMap((ways) =>
      fieldsIn(ways).filter((name) => !form.wayOf(ways).fields.includes(name)),
    );
    const unseen = [...(design.covers ?? []), ...hidden, ...unchosen, 'force', 'keepAll'];
    return form.problems.filter(({ field }) => !field || unseen.includes(field));
  });

  let element = $state<HTMLFormElement>();
  let isUnfolded = $state(false);
  let isDraggedOver = $state(false);

  $effect(() => {
    const job = form.submitted ? form.job : undefined;
    if (job?.made.length) untrack(() => navigation.openDataset(job.made[0]));
    else if (job?.hasResult && RESULT_VIEWS[job.operation]) untrack(() => navigation.openJob(job.id));
  });
  $effect(() => {
    if (form.problems.some(({ field = '' }) => foldedNames.includes(field))) isUnfolded = true;
  });

  function layOut(): { main: Piece[]; folded: Piece[]; foldedNames: string[] } {
    const placed = [...[...(design.main ?? []), ...form.switches].flatMap(fieldsIn), ...(design.covers ?? []), 'force'];
    const rest = form.spec.fields.filter(({ name }) => !placed.includes(name));
    const names = (isFolded: boolean): string[] =>
      rest
        .filter(({ advanced }) => isFolded === (advanced || design.main !== undefined))
        .toSorted((a, b) => Number(a.type === 'boolean') - Number(b.type === 'boolean'))
        .map(({ name }) => name);
    const switches = form.switches.filter((ways) => !design.main?.includes(ways));
    const areFolded = design.main !== undefined || form.field('keepAll')?.advanced;
    const folded = [...(areFolded ? switches : []), names(true)];
    return {
      main: design.main ?? [names(false), ...(areFolded ? [] : switches)],
      folded,
      foldedNames: folded.flatMap(fieldsIn),
    };
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    if (event.submitter?.classList.contains('primary') === false || (await form.submit())) return;
    await tick();
    element?.querySelector<HTMLElement>('[aria-invalid=true]')?.focus();
    element?.querySelector('[data-problem]')?.scrollIntoView({ block: 'nearest' });
  }

  async function ondrop(event: DragEvent): Promise<void> {
    isDraggedOver = false;
    if (!hasFiles(event)) return;
    event.preventDefault();
    const field = (event.target as Element).closest<HTMLElement>('[data-takes]')?.dataset.takes;
    const left = await form.take(await droppedPaths(event), field);
    const names = left.map((path) => path.replace(/.*\//, ''));
    if (left.length > 0)
      workbench.announce(`No field here takes ${someOf(names, 3)}. Drop it on the field that you mean.`);
  }

  function skipBad(): void {
    form.set({ skipBad: true });
    void form.submit();
  }
</script>

<form
  aria-label={spec.title}
  class={{ dragged: isDraggedOver }}
  novalidate
  data-takes-drops
  bind:this={element}
  {onsubmit}
  {ondrop}
  ondragover={(event) => (isDraggedOver = hasFiles(event))}
  ondragleave={({ relatedTarget }) => (isDraggedOver &&= element?.contains(relatedTarget as Node) ?? false)}
>
  <header>
    <div class="row">
      <h1 class="grow clip">{spec.title}</h1>
      <button class="primary" disabled={form.isBusy}>{spec.title}</button>
    </div>
    <p class={{ muted: !review.outlook?.forecast || review.isForecasting }} data-sentence>
      {review.outlook?.forecast?.sentence ?? `${spec.summary}.`}
    </p>
  </header>
  {#if form.job && !form.blockedBy}
    <div class="outcome">
      <JobReport job={form.job}>
        {#if form.canSkipBad}<button type="button" onclick={skipBad}>Run again, skipping bad items</button>{/if}
      </JobReport>
    </div>
  {/if}
  <div class="panes">
    <div class="page grow">
      <div aria-live="polite" class="stack notes">
        {#each general as problem, index (index)}<Problem {form} {problem} />{/each}
      </div>
      <Pieces {form} pieces={main} {hidden} />
      <div class="folds">
        {#if foldedNames.length > 0}
          <details bind:open={isUnfolded}>
            <summary>
              More options{#if changedInFold.length > 0}<span class="small">: {someOf(changedInFold, 3)}</span>{/if}
            </summary>
            <div class="stack unfolded"><Pieces {form} pieces={folded} {hidden} /></div>
          </details>
        {/if}
        <details>
          <summary>Command</summary>
          <div class="row unfolded">
            <p class="grow muted small"><CommandLine {command} /></p>
            <CopyButton label="Copy command" text={command} />
          </div>
        </details>
      </div>
    </div>
    {#if design.panel}
      <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
      <section class={['page panel', { wide: design.isPanelWide?.(form) }]} aria-label="Preview" tabindex="0">
        {#each review.outlook?.notes ?? [] as note, index (index)}<p class="small warn">
            ▲ {plain(note, spec.name)}
          </p>{/each}
        <design.panel {form} />
      </section>
    {/if}
  </div>
</form>

<ReplaceDialog {form} />

<style>
  form {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
  .dragged {
    outline: 2px dashed var(--accent);
    outline-offset: -4px;
  }
  .dragged :global([data-takes] input) {
    border: 1px dashed var(--accent);
  }
  header {
    padding: 12px 16px;
    border-bottom: 1px solid var(--line);
    overflow-wrap: anywhere;
  }
  header p {
    margin-top: 4px;
  }
  .outcome {
    flex: none;
    max-height: 45%;
    padding: 12px 16px;
    overflow: auto;
    border-bottom: 1px solid var(--line);
  }
  .page {
    gap: 12px;
  }
  .page > :global(*) {
    flex-shrink: 0;
  }
  .page.grow > :global(*) {
    max-width: 680px;
  }
  .notes {
    overflow-wrap: anywhere;
  }
  .notes:not(:has(*)) {
    margin-bottom: -12px;
  }
  .warn {
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  .panes {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .panel {
    flex: 0 0 clamp(200px, 30%, 320px);
    min-width: 0;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
  .panel.wide {
    flex-basis: 42%;
  }
  .unfolded {
    gap: 12px;
    padding: 8px 0 12px;
  }
</style>
