<!-- @component Samples that a test set has too, each beside the test set's. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import { runJobs } from '../../jobs/run-jobs.svelte.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Menu from '../../shared/Menu.svelte';
  import { query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import LargeSample from '../samples/LargeSample.svelte';
  import { cardsOf } from './cards.ts';
  import type { Cleaning } from './cleaning.svelte.ts';
  import { runKey, scanSteps } from './jobs.ts';
  import Pages from './Pages.svelte';
  import PaneHead from './PaneHead.svelte';
  import TileButton from './TileButton.svelte';

  const { cleaning, against }: { cleaning: Cleaning; against?: string } = $props();

  const PAGE = 24;

  const { path, scope } = $derived(cleaning);
  let offset = $state(0);
  let large = $state.raw<{ path: string; id: string }>();

  const testSet = $derived(against === undefined ? undefined : workbench.item(against));
  const testName = $derived(testSet?.name ?? 'the test set');
  const actions = $derived(
    workbench
      .itemsOf('dataset')
      .filter((other) => other.path !== path)
      .map((other) => ({
        label: other.name,
        run: () => runJobs(runKey(path), scanSteps(path, ['leaks'], other.path)),
      })),
  );
  const leaks = new Loader(async (signal) => {
    void scope.revision;
    const shown = testSet?.path;
    const { total, items } = await query('lookup leaks', { path, offset, limit: PAGE }, signal);
    const isShown = ({ otherIn }: (typeof items)[number]): boolean => shown !== undefined && otherIn === shown;
    const ours = await cardsOf(
      path,
      items.map(({ id }) => id),
      signal,
    );
    const theirs = await cardsOf(
      shown ?? '',
      items.filter(isShown).map(({ other }) => other),
      signal,
    );
    const pairs = items.map((leak) => ({
      ...leak,
      own: ours.get(leak.id),
      twin: isShown(leak) && theirs.get(leak.other),
    }));
    return { total, pairs };
  });

  /** The keys that tag and leave out act on this dataset, so nothing of it stays selected behind another's sample. */
  function show(sample: { path: string; id: string }): void {
    scope.selected = sample.path === path ? [sample.id] : [];
    large = sample;
  }
</script>

{#if !cleaning.hasMeasured('leak')}
  <PaneHead title="No test set yet" />
  <Empty
    message="A leak is a photo that your test set has too. {actions.length > 0
      ? 'Choose the test set from the catalog.'
      : 'Open the test set, then choose it here.'}"
  >
    {#if actions.length > 0}<Menu label="Choose a test set" {actions} />{/if}
  </Empty>
{:else}
  <Async loader={leaks}>
    {#snippet children({ total, pairs })}
      <PaneHead
        title={total > 0 ? `${counted(total, 'sample')} also in ${testName}` : 'No leaks found'}
        hint={cleaning.overlapOf('leaks')}
      >
        <Pages bind:offset size={PAGE} {total} unit="leaks" />
        {#if against !== undefined && !testSet}
          <button title={against} onclick={() => workbench.open([against])}>Open the test set</button>
        {/if}
        {#if actions.length > 0}<Menu label="Change test set" {actions} />{/if}
      </PaneHead>
      {#if total === 0}<Empty message="No photo of this dataset is in {testName}." />{/if}
      {#key offset}
        <ul aria-label="Leaks">
          {#each pairs as { id, other, otherIn, own, twin } (id)}
            <li>
              <h3 class="clip" title={id}>Here: {id}</h3>
              <h3 class="clip" title={other}>Test set: {other}</h3>
              {#if own}
                <TileButton
                  {path}
                  sample={own}
                  isSelected={scope.selected.includes(id)}
                  onselect={() => (scope.selected = [id])}
                  onopen={() => show({ path, id })}
                />
              {/if}
              {#if twin && otherIn}
                {const open = (): unknown => show({ path: otherIn, id: other })}
                <TileButton path={otherIn} sample={twin} isSelected={false} onselect={open} onopen={open} />
              {:else}
                <p class="absent muted small">Its dataset is not at hand, so it cannot be shown.</p>
              {/if}
            </li>
          {/each}
        </ul>
      {/key}
    {/snippet}
  </Async>
{/if}
{#if large}<LargeSample {...large} onclose={() => (large = undefined)} />{/if}

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));
    gap: 12px;
    padding: 4px 16px 16px;
    overflow: auto;
  }
  li {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    padding: 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  h3 {
    padding: 2px 4px;
  }
  .absent {
    align-self: center;
    padding: 8px;
    text-align: center;
  }
</style>
