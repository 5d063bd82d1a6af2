<!-- @component What goes into a package. What is left out, or outside the filter, becomes the export's exclusion lists. -->
<script lang="ts">
  import { counted, someOf } from '../../../core/base/wording.ts';
  import DatasetChoice from '../../forms/DatasetChoice.svelte';
  import type { Form } from '../../forms/form.svelte.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { findLeftOut } from './find-left-out.ts';

  const { form }: { form: Form } = $props();

  const { options } = $derived(form.entries);
  const paths = $derived((form.typed.paths ?? []) as string[]);
  const preview = $derived(form.review.outlook?.forecast?.package);
  /** As text, so that typing in another field asks nothing. */
  const choice = $derived(JSON.stringify([paths, form.typed.where, form.typed.top, options.packsAll]));

  const marked = new Loader((signal) => {
    const [paths, where, top, packsAll] = JSON.parse(choice) as [string[], string | null, string | null, boolean];
    const work = Promise.resolve().then(async () => {
      const found = await findLeftOut(paths, { where: where ?? undefined, top: top ?? undefined }, !packsAll);
      if (!signal.aborted) form.added = found.added;
      return found;
    });
    form.preparing = work;
    return work;
  });
</script>

<DatasetChoice {form} />
{#if marked.error}
  {#if form.problems.length === 0}<ErrorNote error={marked.error} />{/if}
{:else if marked.value?.samples || marked.value?.records.length}
  {const { samples, records } = $derived(marked.value)}
  {const count = $derived(records.reduce((sum, { ids }) => sum + ids.length, 0))}
  {const what = $derived([samples && counted(samples, 'marked sample'), count && counted(count, 'marked record')])}
  <div>
    <div class="row">
      <label class="row">
        <input type="checkbox" bind:checked={() => !options.packsAll, (leaves) => (options.packsAll = !leaves)} />
        Leave out {what.filter(Boolean).join(' and ')}
      </label>
      {#each records as { path, ids } (path)}
        <button
          type="button"
          class="quiet"
          onclick={() => navigation.openRecords(path, { label: 'Left out of exports', ids })}
        >
          {records.length > 1 ? `Show in ${workbench.item(path)?.name}` : 'Show'}
        </button>
      {/each}
    </div>
    {#if preview?.replanned.length}
      <p class="muted small indented">The batches of {someOf(preview.replanned)} are planned again without them.</p>
    {/if}
  </div>
{/if}
{#each preview?.notPacked ?? [] as lacking (lacking.path)}
  <div class="row small">
    <span class="grow warn" title={lacking.path}>
      ▲ The package lacks “{workbench.item(lacking.path)?.name ?? lacking.path.replace(/.*\//, '')}”, which is used by {someOf(
        lacking.usedBy,
        2,
      )}.
    </span>
    {#if lacking.paths.length > 0}
      <button
        type="button"
        class="quiet"
        onclick={() => form.set({ paths: [...new Set([...paths, ...lacking.paths])] })}
      >
        Pack it too
      </button>
    {/if}
  </div>
{/each}

<style>
  input {
    margin: 0;
  }
  .indented {
    padding-left: 21px;
  }
  .warn {
    color: var(--warn);
    overflow-wrap: anywhere;
  }
</style>
