<!-- @component Any samples of a dataset as tiles. A click selects, and Enter opens the large view. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import type { SampleList } from '../../../core/tools/browsing/browsed-dataset.ts';
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import Empty from '../../shared/Empty.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import Loading from '../../shared/Loading.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import VirtualGrid from '../../shared/VirtualGrid.svelte';
  import { query } from '../../state/bridge.ts';
  import { beforeSelectionIsRead } from '../../state/in-turn.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import LargeSample from './LargeSample.svelte';
  import SampleTile, { tileHeight } from './SampleTile.svelte';
  import { valueText } from './shown.ts';

  interface Props {
    /** The dataset. */
    path: string;
    /** Plain data, not deep `$state`. */
    set: SampleList;
    label?: string;
    /** The narrowest that a tile may be. */
    size?: number;
    boxes?: boolean;
    /** A field whose value each tile shows. */
    field?: string;
    /** Ids. Bind it to `scope.selected` for the selection bar to act on them. */
    selected?: readonly string[];
    /** The id of the sample that was last clicked or stepped to, for the inspector. */
    current?: string;
    scrolled?: number;
    ontotal?(total: number | undefined): void;
    onloading?(isLoading: boolean): void;
    empty?: Snippet;
  }
  let {
    path,
    set,
    label = 'Samples',
    size = 176,
    boxes = false,
    field,
    selected = $bindable([]),
    current = $bindable(),
    scrolled = $bindable(0),
    ontotal,
    onloading,
    empty,
  }: Props = $props();

  let grid = $state<VirtualGrid>();
  let cursor = $state<number>();
  /** The keyboard can reach a tile before its page has arrived. */
  let awaited = $state<'select' | 'point'>();
  let isLarge = $state(false);

  const listName = $derived(JSON.stringify({ ...set, path }));
  const list = $derived(JSON.parse(listName) as SampleList & { path: string });
  const chosen = $derived(new Set(selected));
  const pager = new Pager<SampleCard>(() => {
    void scopeAt(path).revision;
    const asked = { ...list, field };
    return (range, signal) => query('lookup samples', { ...asked, ...range }, signal);
  });

  let shownList = untrack(() => listName);
  $effect(() => {
    if (listName !== shownList) [shownList, cursor, awaited, scrolled] = [listName, undefined, undefined, 0];
  });
  $effect(() => onloading?.(!pager.error && (pager.total === undefined || pager.updating)));
  $effect(() => ontotal?.(pager.error ? undefined : pager.total));
  $effect(() => {
    const sample = awaited && cursor !== undefined ? pager.at(cursor) : undefined;
    if (sample) arriveAt(sample);
  });
  $effect(() =>
    beforeSelectionIsRead(() => (awaited && cursor !== undefined ? pager.fetchAt(cursor).then(arriveAt) : undefined)),
  );

  // When the selection is cleared from outside, no sample is left to inspect.
  let hadSelection = false;
  $effect(() => {
    if (hadSelection && selected.length === 0 && !untrack(() => isLarge)) current = undefined;
    hadSelection = selected.length > 0;
  });

  export function focus(): void {
    grid?.focus();
  }

  function arriveAt({ id }: SampleCard): void {
    if (!awaited) return;
    if (awaited === 'select') selected = [id];
    [current, awaited] = [id, undefined];
  }

  function onselect(index: number | undefined, isMarking = false): void {
    cursor = index;
    // Looking through a selection of several must not lose it.
    if (index !== undefined) awaited = isMarking || (isLarge && selected.length > 1) ? 'point' : 'select';
    else [selected, current, awaited] = [[], undefined, undefined];
  }

  async function onmark(from: number, to: number, how: 'toggle' | 'extend'): Promise<void> {
    if (how === 'extend') {
      const [first, last] = [Math.min(from, to), Math.max(from, to)];
      const held = pager.held(first, last)?.map(({ id }) => id);
      const ids = held ?? (await query('lookup samples between', { ...list, first, last }));
      selected = [...new Set([...selected, ...ids])];
      return;
    }
    const { id } = await pager.fetchAt(to);
    selected = chosen.has(id) ? selected.filter((other) => other !== id) : [...selected, id];
  }

  /** A sample that a tag has just taken out of the filter has left its place to the next one. */
  function step(by: number): void {
    const hasLeft = cursor !== undefined && !awaited && (pager.at(cursor)?.id ?? current) !== current;
    grid?.step(hasLeft && by === 1 ? 0 : by);
  }
</script>

{#if pager.error}
  <ErrorNote error={pager.error}><button onclick={() => pager.retry()}>Try again</button></ErrorNote>
{:else if pager.total === undefined}
  <Loading />
{:else if pager.total === 0}
  {#if empty}{@render empty()}{:else}<Empty message="No samples." />{/if}
{:else}
  <VirtualGrid
    bind:this={grid}
    bind:scrolled
    {label}
    count={pager.total}
    cellWidth={size}
    cellHeight={tileHeight(size)}
    selected={cursor}
    busy={pager.updating}
    marksOnly
    isMarked={(index) => chosen.has(pager.at(index)?.id as string)}
    {onselect}
    {onmark}
    onopen={() => (isLarge = true)}
    onrange={(first, last) => pager.show(first, last)}
  >
    {#snippet cell(index)}
      {const sample = $derived(pager.at(index))}
      {#if sample}
        {const note = $derived(field === undefined ? undefined : valueText(sample.value))}
        <SampleTile {path} {sample} {size} {boxes} {note} checked={chosen.has(sample.id)} />
      {:else}
        <div class="placeholder" aria-label="Loading" role="img"></div>
      {/if}
    {/snippet}
  </VirtualGrid>
{/if}
{#if isLarge && current !== undefined}
  <LargeSample
    {path}
    id={current}
    place={cursor === undefined ? undefined : { index: cursor, total: pager.total ?? 0 }}
    onstep={step}
    onclose={() => (isLarge = false)}
  />
{/if}

<style>
  .placeholder {
    height: calc(100% - 8px);
    margin: 4px;
    border-radius: var(--radius);
    background: var(--panel);
  }
</style>
