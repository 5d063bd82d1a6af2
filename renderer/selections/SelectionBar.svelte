<!-- @component What can be done with the selected records, or with all that a filter shows. -->
<script lang="ts">
  import { counted, formatCount } from '../../core/base/wording.ts';
  import { LEFT_OUT_TAG, type CatalogItem } from '../../core/workbench/model.ts';
  import { Loader } from '../shared/loader.svelte.ts';
  import { call } from '../state/bridge.ts';
  import { offerCommands, type Command } from '../state/commands.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { Records } from './records.ts';
  import { saveIdList } from './save-ids.ts';
  import TagDialog from './TagDialog.svelte';
  import { tags } from './tags.svelte.ts';

  const { item, records }: { item: CatalogItem; records: Records } = $props();

  const selected = $derived(records.selected);
  const count = $derived(selected.length || (records.filtered?.count ?? 0));
  const subset = $derived(workbench.spec('subset'));
  const canSubset = $derived(subset?.fields[0].accepts?.includes(item.kind));
  const leftOut = $derived(tags.idsWith(item.path, LEFT_OUT_TAG));
  /** A filter's ids are fetched only if there are few enough for all of them to be left out. */
  const candidates = new Loader(async () => (count > 0 && count <= leftOut.size ? await currentIds() : []));
  const areLeftOut = $derived(Boolean(candidates.value?.length && candidates.value.every((id) => leftOut.has(id))));
  let tagging = $state.raw<readonly string[]>();

  const actions = $derived([
    action('tag', 'Tag…', (ids) => (tagging = ids), 'T'),
    ...(canSubset ? [action('subset', 'Save as subset…', saveSubset)] : []),
    action('ids', 'Save id list…', (ids) => saveIdList(ids, `${item.name}-ids.txt`)),
    ...(canSubset ? [action('leave-out', areLeftOut ? 'Keep in exports' : 'Leave out of exports', leaveOut, 'X')] : []),
  ]);
  offerCommands(() => [
    ...actions.map((command) => ({ ...command, title: `Selection: ${command.title}` })),
    ...(records.clear
      ? [{ id: 'selection-clear', title: 'Clear the selection', shortcut: 'Escape', run: records.clear }]
      : []),
  ]);

  function action(id: string, title: string, act: (ids: string[]) => unknown, shortcut?: string): Command {
    return {
      id: `selection-${id}`,
      title,
      shortcut,
      menu: 'Edit',
      disabled: count > 0 ? undefined : 'Select or filter some records first',
      run: async () => act(await currentIds()),
    };
  }

  async function currentIds(): Promise<string[]> {
    return [...(selected.length > 0 ? selected : ((await records.filtered?.ids()) ?? []))];
  }

  async function saveSubset(ids: string[]): Promise<void> {
    const file = await call('selections.keep', { ids });
    if (subset) navigation.openForm(subset.name, { [subset.fields[0].name]: item.path, ids: file });
  }

  async function leaveOut(ids: string[]): Promise<void> {
    const leave = !ids.every((id) => leftOut.has(id));
    await tags.set(item.path, LEFT_OUT_TAG, ids, leave);
    workbench.announce(`Exports will ${leave ? 'leave out' : 'keep'} ${counted(ids.length, 'record')}`);
  }
</script>

{#if count > 0}
  <section class="toolbar" aria-label="Selection">
    <strong>
      {records.noun ? counted(count, records.noun) : formatCount(count)}
      {selected.length > 0 ? 'selected' : 'shown'}
    </strong>
    {#each actions as { id, title, shortcut, run } (id)}
      <button class="quiet" title={shortcut && `${title} (${shortcut})`} onclick={run}>{title}</button>
    {/each}
    <span class="grow"></span>
    {#if selected.length > 0 && records.clear}<button class="quiet" onclick={() => records.clear?.()}>
        Clear
      </button>{/if}
  </section>
{/if}
{#if tagging}<TagDialog path={item.path} ids={tagging} onclose={() => (tagging = undefined)} />{/if}

<style>
  section {
    flex-wrap: wrap;
    gap: 0 4px;
    margin-top: auto;
    border-top: 1px solid var(--line);
    border-bottom: 0;
    background: var(--panel);
  }
  strong {
    margin-right: 8px;
  }
</style>
