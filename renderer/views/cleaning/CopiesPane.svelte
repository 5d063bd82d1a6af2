<!-- @component Groups of duplicates, the largest first, or all members of one. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { Choices, Decision } from '../../../core/tools/browsing/cleaning/copies.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { changes } from '../../state/undo.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { cardsOf } from './cards.ts';
  import type { Cleaning } from './cleaning.svelte.ts';
  import CopyGroup from './CopyGroup.svelte';
  import Pages from './Pages.svelte';
  import PaneHead from './PaneHead.svelte';

  /** `wantsLost` asks for only the groups that would lose every copy. */
  let { cleaning, wantsLost = $bindable() }: { cleaning: Cleaning; wantsLost: boolean } = $props();

  const GROUPS = 20;
  const MEMBERS_IN_LIST = 4;
  const MEMBERS_ALONE = 48;

  const { path, scope } = $derived(cleaning);
  let offset = $state(0);
  /** The group that is shown alone. */
  let opened = $state<{ name: string; offset: number }>();

  const lost = $derived(cleaning.lostGroups.value ?? 0);
  const onlyLost = $derived(wantsLost && lost > 0);
  const rules = $derived(cleaning.besideDuplicates.map(({ sql }) => sql));
  const groups = new Loader(async (signal) => {
    void scope.revision;
    const [of, titles] = [opened?.name, cleaning.besideDuplicates.map(({ title }) => title)];
    const members = opened ? { offset: opened.offset, limit: MEMBERS_ALONE } : { offset: 0, limit: MEMBERS_IN_LIST };
    const asked = { path, rules, onlyLost, of, members, offset: opened ? 0 : offset, limit: GROUPS };
    const page = await query('lookup copy groups', asked, signal);
    const ids = page.items.flatMap((group) => group.members.map(({ id }) => id));
    return { ...page, of, titles, place: `${asked.offset} ${members.offset}`, cards: await cardsOf(path, ids, signal) };
  });

  async function decide(decision: Decision): Promise<void> {
    const [dataset, own] = [path, scope];
    const apply = (given: Decision): Promise<Choices> =>
      query('lookup decide copies', { path: dataset, decision: given }).finally(() => own.revision++);
    try {
      // Each swap gives the choices that reverse it.
      let choices = await apply(decision);
      const swap = async (): Promise<unknown> => (choices = await apply({ action: 'restore', choices }));
      changes.add({ label: 'the choice among duplicates', undo: swap, redo: swap });
    } catch (error) {
      workbench.report(error);
    }
  }
</script>

<Async loader={groups}>
  {#snippet children({ total, items, of, titles, place, cards })}
    {#if opened && of !== undefined}
      <PaneHead title="One group of {counted(items[0].size, 'sample')}">
        <Pages bind:offset={opened.offset} size={MEMBERS_ALONE} total={items[0].size} unit="samples" />
        <button onclick={() => (opened = undefined)}>All groups</button>
      </PaneHead>
    {:else}
      <PaneHead
        title={total > 0
          ? `${counted(total, 'group')} ${onlyLost ? 'would lose every copy' : 'of duplicates'}`
          : 'No duplicates found'}
        hint={total > 0 && !onlyLost ? 'One of each is kept. Your own choices outlast a new scan.' : undefined}
      >
        <Pages bind:offset size={GROUPS} {total} unit="groups" />
      </PaneHead>
    {/if}
    {#if lost > 0 && !opened}
      <div class="lost row">
        <p class="small">▲ Another rule removes the kept one of {counted(lost, 'group')}, so no copy is left.</p>
        <button class="quiet" onclick={() => (wantsLost = !onlyLost)}>{onlyLost ? 'Show all' : 'Show these'}</button>
        <button onclick={() => decide({ action: 'rescue', rules })}>Keep a copy that passes</button>
      </div>
    {/if}
    {#if total === 0}<Empty message="No photo is here twice, at any size or quality." />{/if}
    {#key `${of} ${place}`}
      <ul aria-label="Groups of duplicates">
        {#each items as group (group.name)}
          <CopyGroup
            {cleaning}
            {group}
            {cards}
            {titles}
            {decide}
            onopen={of === undefined ? () => (opened = { name: group.name, offset: 0 }) : undefined}
          />
        {/each}
      </ul>
    {/key}
  {/snippet}
</Async>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    align-content: start;
    gap: 12px;
    padding: 4px 16px 16px;
    overflow: auto;
  }
  .lost {
    flex-wrap: wrap;
    margin: 0 16px 8px;
    padding: 6px 8px;
    border-left: 2px solid var(--warn);
    background: var(--panel);
  }
  .lost p {
    flex: 1 1 300px;
  }
</style>
