<!-- @component What can be done with the selection, or with all that a filter shows. `Records` says how to feed it. -->
<script lang="ts">
  import { tick, untrack } from 'svelte';
  import { counted } from '../../core/base/wording.ts';
  import { LEFT_OUT_TAG, type CatalogItem } from '../../core/workbench/model.ts';
  import { Loader } from '../shared/loader.svelte.ts';
  import Menu from '../shared/Menu.svelte';
  import { query } from '../state/bridge.ts';
  import { offerCommands, type Command } from '../state/commands.svelte.ts';
  import { inTurn, withSelection } from '../state/in-turn.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { chosenRecords, chosenSamples, nounOf } from './chosen.ts';
  import type { Chosen, Records } from './records.ts';
  import { saveIdList } from './save-ids.ts';
  import TagDialog from './TagDialog.svelte';
  import { tags } from './tags.svelte.ts';

  const { item, records }: { item: CatalogItem; records: Records } = $props();

  /** The view's own page is answered first, and a slider's drag is not counted at every step. */
  const COUNT_AFTER_MS = 150;
  /** Up to this many ids of a view's own search are fetched only to learn whether they are all left out. */
  const MOST_IDS_UNASKED = 10_000;
  const NONE: readonly string[] = [];

  const { path } = $derived(item);
  const of = $derived(item.kind === 'dataset' ? undefined : path);
  const noun = $derived(records.noun ?? (of ? nounOf(item) : 'sample'));
  const owner = $derived(workbench.scopeOf(item));
  /** As a text, so that a view may make its list anew without selecting anew. */
  const ownText = $derived(JSON.stringify(records.selected ?? NONE));
  const own = $derived(JSON.parse(ownText) as string[]);
  let hadOwn = false;
  const sharing = new Loader(() => {
    const [ids, shared, wasOwn] = [own, owner, hadOwn];
    hadOwn = ids.length > 0;
    // A view that opens with nothing selected leaves the dataset's selection alone.
    if (!shared || !(hadOwn || wasOwn)) return undefined;
    return untrack(() => shared.selectRecords(of, ids));
  });
  /** Records that lead to no sample are treated as those of a loose file. */
  const isUnlinked = $derived(
    own.length > 0 && !sharing.loading && (sharing.error !== undefined || owner?.selected.length === 0),
  );
  const scope = $derived(isUnlinked ? undefined : owner);
  const selected = $derived(scope && !(sharing.loading && own.length > 0) ? scope.selected : own);
  const isSelection = $derived(selected.length > 0);
  const narrowed = $derived(isSelection || records.onlySelected ? undefined : records.filtered);
  const where = $derived(isSelection || narrowed || records.onlySelected ? undefined : scope?.where);

  const tally = new Loader(async (signal) => {
    void [selected, where, scope?.revision, tags.all(path)];
    const isFew = narrowed !== undefined && narrowed.count > 0 && narrowed.count <= MOST_IDS_UNASKED;
    if (!isSelection && where === undefined && !isFew) return undefined;
    if (!isSelection) await new Promise((resolve) => setTimeout(resolve, COUNT_AFTER_MS));
    signal.throwIfAborted();
    const chosen = await choose();
    return { count: chosen.count, isLeftOut: await isLeftOut(chosen) };
  });
  const count = $derived(selected.length || (narrowed?.count ?? (where && tally.value?.count)) || 0);
  const summary = $derived.by(() => {
    if (narrowed) return `${counted(count, noun)} ${narrowed.isSelection ? 'selected' : 'shown'}`;
    if (!isSelection) return `${counted(count, 'sample')} in the filter`;
    return `${counted(count, scope ? 'sample' : noun)} selected`;
  });
  let tagging = $state.raw<Promise<Chosen>>();

  const canSubset = $derived(scope !== undefined || chosenRecords(item, []).subset !== undefined);
  const keeps = $derived(tally.value?.isLeftOut);
  const buttons = $derived([
    command('tag', 'Tag…', () => (tagging = withSelection(choose)), 'T'),
    ...(canSubset ? [action('leave-out', keeps ? 'Keep in exports' : 'Leave out of exports', leaveOut, 'X')] : []),
  ]);
  const isInSamples = $derived(
    !of && navigation.route.view === 'dataset' && (navigation.route.tab ?? 'samples') === 'samples',
  );
  const others = $derived([
    ...(scope && !isInSamples ? [action('show', 'Show in samples', showInSamples)] : []),
    ...(canSubset ? [action('subset', 'Save as subset…', saveSubset)] : []),
    action('ids', 'Save id list…', async (chosen) => saveIdList(await chosen.ids(), `${item.name}-ids.txt`)),
  ]);
  /** What the count, Tag, Leave out and Clear take, and each further button. */
  const [FIXED_PX, BUTTON_PX] = [440, 130];
  let width = $state(Infinity);
  const fitting = $derived(Math.floor((width - FIXED_PX) / BUTTON_PX));
  // The menu takes a place too, and is not worth it for one entry.
  const folded = $derived(fitting >= others.length ? [] : others.slice(Math.max(0, fitting - 1)));

  // The page has loaded the tags of its own item, and those of a dataset.
  const other = $derived(records.of && !owner ? path : undefined);
  $effect(() => void (other && tags.load(other)));

  offerCommands(() => [
    ...[...buttons, ...others].map((offered) => ({ ...offered, title: `Selection: ${offered.title}` })),
    ...(records.clear || scope?.selected.length
      ? [{ id: 'selection-clear', title: 'Clear the selection', shortcut: 'Escape', run: clear }]
      : []),
  ]);

  function action(id: string, title: string, act: (chosen: Chosen) => unknown, shortcut?: string): Command {
    return command(id, title, async () => act(await withSelection(choose)), shortcut);
  }

  function command(id: string, title: string, run: () => unknown, shortcut?: string): Command {
    return {
      id: `selection-${id}`,
      title,
      shortcut,
      menu: 'Edit',
      disabled: count > 0 ? undefined : 'Select or filter some records first',
      run,
    };
  }

  /** A key may be pressed before the samples of a click are known, and must not then act on the whole filter. */
  async function choose(): Promise<Chosen> {
    await Promise.allSettled([owner?.selecting]);
    await tick();
    if (!scope) return chosenRecords(item, own.length > 0 ? own : ((await narrowed?.ids()) ?? NONE), noun);
    if (own.length > 0 || scope.selected.length > 0) {
      return chosenSamples(scope, { ids: [...scope.selected] }, scope.selected.length);
    }
    const set = narrowed
      ? { of, ids: [...(await narrowed.ids())], where: scope.where }
      : where
        ? { where }
        : { ids: [] };
    return chosenSamples(scope, set, (await query('lookup set tags', { path: scope.path, ...set })).count);
  }

  async function isLeftOut(chosen: Chosen): Promise<boolean> {
    return new Map(await chosen.tags()).get(LEFT_OUT_TAG) === chosen.count;
  }

  async function leaveOut(chosen: Chosen): Promise<void> {
    const leave = !(await isLeftOut(chosen));
    await chosen.tag(LEFT_OUT_TAG, leave);
    const whole = scope && of && leave ? `, with all ${chosen.count === 1 ? 'its' : 'their'} photos and texts` : '';
    const message = `Exports will ${leave ? 'leave out' : 'keep'} ${counted(chosen.count, chosen.noun)}${whole}`;
    workbench.announce(message, { offersUndo: chosen.count > 0 });
  }

  async function saveSubset(chosen: Chosen): Promise<void> {
    navigation.openForm('subset', await chosen.subset?.());
  }

  async function showInSamples(chosen: Chosen): Promise<void> {
    if (!scope) return;
    if (where) navigation.openTab(scope.path, 'samples');
    else navigation.openRecords(scope.path, { label: isSelection ? 'Selected' : summary, ids: await chosen.ids() });
  }

  function clear(): void {
    void inTurn(() => {
      records.clear?.();
      void owner?.selectRecords(undefined, NONE);
    });
  }
</script>

{#if count > 0}
  <section class="toolbar" aria-label="Selection" bind:clientWidth={width}>
    <strong class="clip">{summary}</strong>
    {#if isUnlinked}<span class="muted small clip">no sample</span>{/if}
    {#each [...buttons, ...others.slice(0, others.length - folded.length)] as { id, title, shortcut, run } (id)}
      <button class="quiet" title={shortcut && `${title} (${shortcut})`} onclick={run}>{title}</button>
    {/each}
    {#if folded.length > 0}
      <Menu
        quiet
        label="More for the selection"
        text="⋯"
        actions={folded.map(({ title, run }) => ({ label: title, run }))}
      />
    {/if}
    <span class="grow"></span>
    {#if (isSelection || narrowed?.isSelection) && (scope || records.clear)}<button class="quiet" onclick={clear}>
        Clear
      </button>{/if}
  </section>
{/if}
{#if tagging}<TagDialog choosing={tagging} onclose={() => (tagging = undefined)} />{/if}

<style>
  section {
    flex-wrap: nowrap;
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
