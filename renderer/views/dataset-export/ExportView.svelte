<!-- @component What an export of a dataset will hold, its format and place, and the exports made so far. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted, formatBytes } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import { runJobs, runOf } from '../../jobs/run-jobs.svelte.ts';
  import RunNote from '../../jobs/RunNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { call, query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Account from '../cleaning/Account.svelte';
  import { Cleaning } from '../cleaning/cleaning.svelte.ts';
  import type { RuleName } from '../cleaning/rules.ts';
  import type { ViewProps } from '../view.ts';
  import { DEFAULT_CHOICES, faultOf, FORMATS, inputOf, type ExportChoices } from './choices.ts';
  import ExportOptions from './ExportOptions.svelte';
  import FormatChoice from './FormatChoice.svelte';
  import Written from './Written.svelte';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const operation = 'dataset export';
  const dataset = untrack(() => item.path);
  const key = `export:${dataset}`;
  const view = viewState({ exportChoices: DEFAULT_CHOICES });
  const cleaning = new Cleaning(dataset, () => description);
  let scroller = $state<HTMLElement>();

  const choices = $derived({ ...DEFAULT_CHOICES, ...view.exportChoices });
  const left = $derived(cleaning.account.value?.left);
  const run = $derived(runOf(key));
  const exports = $derived(
    workbench.jobs
      .filter((job) => job.operation === operation && job.input.dataset === dataset && job.status === 'done')
      .reverse()
      // A later export may have replaced an earlier one.
      .filter((job, place, all) => all.findIndex(({ input }) => input.out === job.input.out) === place),
  );
  const latest = $derived(run?.status === 'done' ? exports.find(({ id }) => id === run.jobs[0].id) : undefined);
  const earlier = $derived(exports.filter((job) => job !== latest));
  const newest = $derived(exports.at(0)?.id);

  const bytes = new Loader((signal) =>
    query('lookup bytes left', { path: dataset, rules: cleaning.applied.map(({ sql }) => sql) }, signal),
  );
  const suggested = new Loader(() => (void newest, call('jobs.suggestOutputs', { operation, input: { dataset } })));
  let out = $derived(suggested.value?.out ?? '');

  const fault = $derived(
    left === 0
      ? 'The rules leave no sample. Switch one off.'
      : (faultOf(choices) ?? (suggested.value && !out.trim() ? 'Choose a folder to write.' : undefined)),
  );
  const main = $derived({
    label: left ? `Export ${counted(left, 'sample')}` : 'Export',
    disabled: !left || !out || fault !== undefined || run?.status === 'running',
    run() {
      runJobs(key, [{ operation, input: { ...inputOf(choices), dataset, where: cleaning.where, out: out.trim() } }]);
      scroller?.scrollTo({ top: 0 });
    },
  });

  function change(changed: Partial<ExportChoices>): void {
    view.exportChoices = { ...choices, ...changed };
  }

  function openRule(rule: RuleName): void {
    navigation.openTab(dataset, 'clean', { rule });
  }

  async function chooseFolder(): Promise<void> {
    const [parent] = await call('desktop.pick', { pick: 'folder', title: 'Where to put the export' });
    const [name = `/${item.name}`] = /[\\/][^\\/]+$/.exec(out) ?? [];
    if (parent) out = parent + name;
  }
</script>

<DatasetFrame {item} {main} hidesFilter hidesInspector covers={operation} records={{ onlySelected: true }}>
  <div class="columns">
    <Account {cleaning} onopen={openRule} />
    <div class="pane">
      <RunNote {key} />
      <div class="page" bind:this={scroller}>
        {#if latest}<Written job={latest} isNew />{/if}
        <section class="stack" aria-label="What will be written">
          <h2>
            {#if left !== undefined}
              {counted(left, 'sample')} as {FORMATS[choices.format].title}
              {#if bytes.value}<span class="muted">≈ {formatBytes(bytes.value)}</span>{/if}
            {/if}
          </h2>
          {#if fault}<p class="warning" role="alert">! {fault}</p>{/if}
          {#if !cleaning.hasMeasured('problem')}
            <p class="warning">
              ! Not scanned yet, so broken photos and duplicates would be exported too.
              <button class="quiet" onclick={() => openRule('problems')}>Clean first</button>
            </p>
          {/if}
          <FormatChoice value={choices.format} onchange={(format) => change({ format })} />
          <ExportOptions {choices} {description} {change} />
        </section>
        <div class="stack">
          <h3><label for="export-folder">Folder</label></h3>
          <div class="row">
            <input id="export-folder" class="grow" spellcheck="false" title={out} bind:value={out} />
            <button onclick={chooseFolder}>Choose…</button>
          </div>
          <p class="muted small">Photos keep their bytes. A card in the folder has this account.</p>
        </div>
        <section class="stack" aria-label="Training package">
          <h3>Training package</h3>
          <div class="row">
            <p class="grow">One file with these samples, their photos, and what was built from them.</p>
            <button onclick={() => navigation.openForm('export', { paths: [dataset], where: cleaning.where })}>
              Make a package…
            </button>
          </div>
        </section>
        {#if earlier.length > 0}
          <section class="stack" aria-label="Earlier exports">
            <h3>Earlier exports</h3>
            {#each earlier as job (job.id)}<Written {job} />{/each}
          </section>
        {/if}
      </div>
    </div>
  </div>
</DatasetFrame>

<style>
  .columns,
  .pane {
    display: flex;
    flex: 1;
    min-width: 0;
    min-height: 0;
  }
  .pane {
    flex-direction: column;
  }
  .page {
    gap: 20px;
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
  .warning {
    color: var(--warn);
  }
</style>
