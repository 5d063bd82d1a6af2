<!-- @component A dataset's saved views, which are named filters and sorts, and after them `others`. -->
<script lang="ts">
  import type { SavedView } from '../../../core/tools/browsing/saved-view.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Menu, { type MenuAction } from '../../shared/Menu.svelte';
  import { query } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import type { DatasetScope } from '../../state/scope.svelte.ts';
  import { changes } from '../../state/undo.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';

  interface Props {
    scope: DatasetScope;
    sort: SavedView['sort'];
    others: MenuAction[];
  }
  let { scope, sort = $bindable(), others }: Props = $props();

  const saved = new Loader(
    (signal) => (void scope.revision, query('lookup saved views', { path: scope.path }, signal)),
  );
  const views = $derived(saved.value ?? []);
  const gist = ({ rules, sort }: Omit<SavedView, 'name'>): string =>
    JSON.stringify([rules.map(({ sql }) => sql), sort?.field, sort?.descending]);
  const shown = $derived(views.find((view) => gist(view) === gist({ rules: [...scope.rules], sort })));
  /** The name being typed, while the dialog is open. */
  let naming = $state<string>();

  const own = $derived<MenuAction[]>([
    ...views.map((view) => ({
      label: view.name + (view === shown ? ' ✓' : ''),
      group: 'Saved views',
      run: () => show(view),
    })),
    { label: 'Save this view…', group: '', run: () => (naming = '') },
    ...(shown ? [{ label: `Delete “${shown.name}”`, group: '', isDangerous: true, run: () => keep(shown.name) }] : []),
  ]);
  offerCommands(() => [
    { id: 'save-view', title: 'Save this view…', run: () => (naming = '') },
    ...views.map((view) => ({ id: `view:${view.name}`, title: `Show the view ${view.name}`, run: () => show(view) })),
  ]);

  function show(view: SavedView): void {
    scope.setRules(view.rules);
    sort = view.sort;
  }

  async function keep(name: string, view?: SavedView): Promise<void> {
    const dataset = scope;
    const write = (kept?: SavedView): Promise<SavedView | undefined> =>
      query('lookup save view', { path: dataset.path, name, view: kept }).finally(() => dataset.revision++);
    const before = await write(view);
    const label = `${view ? 'saving' : 'deleting'} the view “${name}”`;
    changes.add({ label, undo: () => write(before), redo: () => write(view) });
    workbench.announce(`${view ? 'Saved' : 'Deleted'} the view “${name}”`);
  }

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const name = naming?.trim() ?? '';
    naming = undefined;
    await keep(name, { name, rules: [...scope.rules], sort });
  }
</script>

<Menu label="View" actions={[...own, ...others]} />
{#if naming !== undefined}
  <Dialog label="Save this view" width={440} onclose={() => (naming = undefined)}>
    <h2>Save this view</h2>
    <form class="row" {onsubmit}>
      <input class="grow" aria-label="Name" placeholder="Name" maxlength="80" bind:value={naming} />
      <button class="primary" disabled={!naming?.trim()}>
        {views.some(({ name }) => name === naming?.trim()) ? 'Replace' : 'Save'}
      </button>
    </form>
    <p class="muted small">The filter and the order are kept in the dataset, and travel with it.</p>
  </Dialog>
{/if}
