<!-- @component What goes into a package. Records tagged as left out become the export's exclusion lists. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { counted } from '../../../core/base/wording.ts';
  import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
  import DatasetChoice from '../../forms/DatasetChoice.svelte';
  import type { Form } from '../../forms/form.svelte.ts';
  import { tags } from '../../selections/tags.svelte.ts';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { call } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';

  const { form }: { form: Form } = $props();

  const pathsText = $derived(JSON.stringify(form.input.paths ?? []));
  /** The DBs that are packed whole this time, whatever their tags. */
  const whole = $state<Record<string, boolean>>({});

  const lists = new Loader(async (signal) => {
    const paths = (JSON.parse(pathsText) as string[]).filter((path) => !whole[path]);
    untrack(() => (form.preparing = true));
    await Promise.all(paths.map((path) => tags.load(path)));
    const excludeFrom = paths.filter((path) => leftOut(path).length > 0);
    const exclude = await Promise.all(excludeFrom.map((path) => call('selections.keep', { ids: leftOut(path) })));
    if (signal.aborted) return;
    form.set({ exclude, excludeFrom });
    form.preparing = false;
  });

  function leftOut(path: string): string[] {
    return [...tags.idsWith(path, LEFT_OUT_TAG)];
  }
</script>

<DatasetChoice {form}>
  {#snippet note(path)}
    {const ids = $derived(leftOut(path))}
    {#if ids.length > 0}
      <div class="row small">
        <label class="row">
          <input type="checkbox" bind:checked={() => !whole[path], (leave) => (whole[path] = !leave)} />
          Leave out {counted(ids.length, 'marked record')}
        </label>
        <button
          type="button"
          class="quiet"
          onclick={() => navigation.openRecords(path, { label: 'Left out of exports', ids })}
        >
          Show
        </button>
      </div>
    {/if}
  {/snippet}
</DatasetChoice>
{#if lists.error}<ErrorNote error={lists.error} />{/if}

<style>
  div {
    padding-left: 32px;
  }
</style>
