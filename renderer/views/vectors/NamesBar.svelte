<!-- @component Below vectors or another tool's index: gives them names, from a file or a dataset. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import { isActive, isUnread, type CatalogItem } from '../../../core/workbench/model.ts';
  import JobProgress from '../../jobs/JobProgress.svelte';
  import { forgetRun, runOf } from '../../jobs/run-jobs.svelte.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Menu from '../../shared/Menu.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { pickPaths } from '../../state/system.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { giveNames, namingKey } from './naming.ts';
  import VectorTable from './VectorTable.svelte';

  const { item }: { item: CatalogItem } = $props();

  const run = $derived(runOf(namingKey(item)));
  const job = $derived(run?.job);
  /** What was made here is named by its source. */
  const mayBeNamed = $derived(
    !workbench.ownerOf(item) &&
      !item.model &&
      !item.sources.map((path) => workbench.item(path)).some((from) => from && (from.kind !== 'vectors' || from.model)),
  );
  /** As the catalog lists them, but first those with a sample for each vector. */
  const datasets = $derived(
    [...workbench.listing.datasets, ...workbench.listing.sample]
      .filter((row) => row.item.kind === 'dataset' && !isUnread(row.item))
      .sort((a, b) => Number(b.item.count === item.count) - Number(a.item.count === item.count)),
  );
  let showsRows = $state(false);

  async function pickFile(): Promise<void> {
    const [names] = await pickPaths({ pick: 'file', title: 'Choose a list of names, or a table' });
    if (names) await giveNames(item, { operation: 'vectors name', input: { vectors: item.path, names } });
  }

  const attachTo = (dataset: string): Promise<void> =>
    giveNames(item, { operation: 'dataset attach', input: { dataset, paths: [item.path] } });
</script>

{#if run?.error}
  <section aria-label="Names">
    <ErrorNote error={run.error} operation={job?.operation}>
      <button onclick={pickFile}>Choose another file…</button>
      {#if job}<button onclick={() => navigation.openForm(job.operation, job.input)}>Options…</button>{/if}
      <button onclick={() => forgetRun(namingKey(item))}>Dismiss</button>
    </ErrorNote>
  </section>
{:else if job && isActive(job)}
  <section class="toolbar small" aria-label="Names"><JobProgress {job} /></section>
{:else if mayBeNamed}
  <section class="toolbar small" aria-label="Names">
    <span class="clip grow">
      With names, hits and maps show texts and photos. A list or table needs {counted(item.count, 'row')}.
    </span>
    {#if item.kind === 'index'}<button class="quiet" onclick={() => (showsRows = true)}>Show vectors</button>{/if}
    {#if datasets.length > 0}
      <Menu
        label="Names from a dataset"
        actions={datasets.map(({ label, item: { path, count } }) => ({
          label: `${label}, ${counted(count, 'sample')}`,
          run: () => attachTo(path),
        }))}
      />
    {/if}
    <button onclick={pickFile}>Names from a file…</button>
  </section>
{/if}
{#if showsRows}
  <Dialog label="Vectors" width={760} onclose={() => (showsRows = false)}>
    <div class="row">
      <h2 class="grow clip">{item.name}</h2>
      <button onclick={() => (showsRows = false)}>Close</button>
    </div>
    <div class="rows"><VectorTable path={item.path} count={item.count} /></div>
  </Dialog>
{/if}

<style>
  section {
    flex: none;
    border-top: 1px solid var(--line);
  }
  .toolbar {
    flex-wrap: nowrap;
    border-bottom: 0;
    background: var(--panel);
  }
  .rows {
    display: flex;
    flex-direction: column;
    height: 55vh;
  }
</style>
