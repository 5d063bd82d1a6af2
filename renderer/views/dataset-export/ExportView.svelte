<!-- @component What an export of a dataset will hold, its format and place, and the exports made so far. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { counted, formatBytes } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import type { OperationSpec } from '../../../core/operations/spec.ts';
  import type { FormatName } from '../../../core/tools/exporting/format.ts';
  import { isActive } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { fieldsIn } from '../../forms/design.ts';
  import { Form } from '../../forms/form.svelte.ts';
  import Pieces from '../../forms/Pieces.svelte';
  import Problem from '../../forms/Problem.svelte';
  import ReplaceDialog from '../../forms/ReplaceDialog.svelte';
  import JobReport from '../../jobs/JobReport.svelte';
  import PartsLeftOut from '../../selections/PartsLeftOut.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Account from '../cleaning/Account.svelte';
  import { Cleaning } from '../cleaning/cleaning.svelte.ts';
  import { exportWhere, RULE_TITLES, type RuleName } from '../cleaning/rules.ts';
  import type { ViewProps } from '../view.ts';
  import { DESIGN, FORMATS, idleFields, OPERATION, OPTIONS, routeOf, summaryOf } from './design.ts';
  import FormatChoice from './FormatChoice.svelte';
  import Written from './Written.svelte';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const dataset = untrack(() => item.path);
  const cleaning = new Cleaning(dataset, () => description);
  const form = new Form(workbench.spec(OPERATION) as OperationSpec, routeOf(dataset), DESIGN);
  const folded = OPTIONS.flatMap(fieldsIn);
  const openedAt = Date.now();
  let page = $state<HTMLElement>();
  let isUnfolded = $state(false);

  const format = $derived(form.typed.format as FormatName);
  const idle = $derived(idleFields(format));
  const left = $derived(cleaning.account.value?.left);
  const general = $derived(form.problems.filter(({ field = '' }) => field !== 'out' && !folded.includes(field)));
  const bytes = new Loader((signal) =>
    query('lookup bytes left', { path: dataset, rules: cleaning.applied.map(({ sql }) => sql) }, signal),
  );

  const jobs = $derived(workbench.jobs.filter((job) => job.operation === OPERATION && job.input.dataset === dataset));
  /** It may have been started before a look at another tab. */
  const last = $derived(jobs.at(-1));
  const isRunning = $derived(last !== undefined && isActive(last));
  const exports = $derived(
    jobs
      .filter(({ status }) => status === 'done')
      .reverse()
      // A later export may have replaced an earlier one.
      .filter((job, place, all) => all.findIndex(({ input }) => input.out === job.input.out) === place),
  );
  const fresh = $derived(exports.find((job) => job === last && (job.endedAt ?? 0) > openedAt));
  const freshId = $derived(fresh?.id);
  const earlier = $derived(exports.filter((job) => job !== fresh));

  const main = $derived({
    label: left ? `Export ${counted(left, 'sample')}` : 'Export',
    disabled: !left || isRunning,
    run: submit,
  });

  $effect(() => {
    form.added = { ...Object.fromEntries(idle.map((name) => [name, undefined])), where: cleaning.where };
  });
  $effect(() => {
    if (form.problems.some(({ field = '' }) => folded.includes(field))) isUnfolded = true;
  });
  // The folder that was suggested is taken now.
  $effect(() => {
    if (freshId !== undefined) untrack(() => void form.suggestOutputs());
  });

  async function submit(): Promise<void> {
    if (await form.submit()) return page?.scrollTo({ top: 0 });
    await tick();
    page?.querySelector('[data-problem]')?.scrollIntoView({ block: 'nearest' });
  }

  function skipBad(): void {
    form.set({ skipBad: true });
    void submit();
  }

  function openRule(rule: RuleName, onlyLost = false): void {
    navigation.openTab(dataset, 'clean', { rule, onlyLost });
  }

  /** That form has a switch of its own for what is left out by hand. */
  function openPackage(): void {
    const where = exportWhere(cleaning.applied.flatMap(({ name, sql }) => (name === 'left-out' ? [] : sql)));
    navigation.openForm('export', { paths: [dataset], where });
  }
</script>

<DatasetFrame {item} {main} hidesFilter hidesInspector covers={OPERATION} records={{ onlySelected: true }}>
  <div class="columns">
    <Account {cleaning} onopen={openRule} />
    <div class="page grow" bind:this={page}>
      {#if fresh}
        <Written job={fresh} isNew />
      {:else if last && last.status !== 'done' && !last.hidden && !form.blockedBy}
        <JobReport job={last}>
          {#if form.canSkipBad}<button onclick={skipBad}>Run again, skipping bad items</button>{/if}
        </JobReport>
      {/if}
      <section class="stack" aria-label="What will be written">
        <h2>
          {#if left !== undefined}
            {fresh ? 'Next: ' : ''}{counted(left, 'sample')} as {FORMATS[format].title}
            {#if bytes.value}<span class="muted">≈ {formatBytes(bytes.value)}</span>{/if}
          {/if}
        </h2>
        {#if left === 0}<p class="warning">▲ The rules leave no sample. Switch one off.</p>{/if}
        {#if !cleaning.hasMeasured('problem')}
          <p class="warning">
            ▲ Not scanned yet, so broken photos and duplicates would be exported too.
            <button class="quiet" onclick={() => openRule('problems')}>Clean first</button>
          </p>
        {/if}
        {#if cleaning.neglected.length > 0}
          <p class="warning">
            ▲ These would be exported too: {cleaning.neglected
              .map((name) => RULE_TITLES[name].toLowerCase())
              .join(', ')}.
          </p>
        {/if}
        {#each general as problem, index (index)}<Problem {form} {problem} />{/each}
        <PartsLeftOut dataset={item} />
        <FormatChoice
          value={format}
          hasTexts={description.textCount > 0}
          onchange={(chosen) => form.set({ format: chosen })}
        />
        <details bind:open={isUnfolded}>
          <summary>Options: {summaryOf(form.input)}</summary>
          <div class="stack options"><Pieces {form} pieces={OPTIONS} hidden={idle} /></div>
        </details>
      </section>
      <Pieces {form} pieces={['out']} hidden={[]} />
      <section class="row package" aria-label="Training package">
        <div class="grow">
          <strong>Training package</strong>
          <p class="muted small">One file with these samples, their photos, and all that was built from them.</p>
        </div>
        <button onclick={openPackage}>Make a package…</button>
      </section>
      {#if earlier.length > 0}
        <section class="package" aria-label="Earlier exports">
          <strong>Earlier exports</strong>
          {#each earlier as job (job.id)}<Written {job} />{/each}
        </section>
      {/if}
    </div>
  </div>
</DatasetFrame>
<ReplaceDialog {form} />

<style>
  .columns {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .page {
    gap: 16px;
    padding-top: 12px;
  }
  .page > :global(*) {
    flex: none;
    max-width: 800px;
  }
  h2 {
    min-height: 20px;
  }
  h2 span {
    margin-left: 4px;
    font-weight: 400;
  }
  .options {
    gap: 12px;
    padding: 8px 0 0 14px;
  }
  .package {
    padding-top: 12px;
    border-top: 1px solid var(--line);
  }
  .warning {
    color: var(--warn);
  }
</style>
