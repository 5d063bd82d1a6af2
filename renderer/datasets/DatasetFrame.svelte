<!-- @component What every dataset's view has: a header with the next steps, a body, and the inspector. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount } from '../../core/base/wording.ts';
  import type { Records } from '../selections/records.ts';
  import SelectionBar from '../selections/SelectionBar.svelte';
  import Splitter from '../shared/Splitter.svelte';
  import { layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import About from './About.svelte';
  import FilterBar from './FilterBar.svelte';
  import FrameHeader, { type MainAction } from './FrameHeader.svelte';

  interface Props {
    item: CatalogItem;
    children: Snippet;
    /** The inspector's content while something is selected. */
    selection?: Snippet;
    /** Its content otherwise, in place of the item's facts. */
    overview?: Snippet;
    /** The view's own main action, for the top right. By default it is the next step for the item's kind. */
    main?: MainAction;
    /** The body has the view's one primary button. */
    ownsPrimary?: boolean;
    /** An operation that the body offers itself, so the header need not. */
    covers?: string;
    /** Feeds the selection bar. */
    records?: Records;
    /** The body shows the dataset's filter in a way of its own, or does not obey it. */
    hidesFilter?: boolean;
    /** The body needs the whole width. */
    hidesInspector?: boolean;
  }
  const {
    item,
    children,
    selection,
    overview,
    ownsPrimary = false,
    main,
    covers,
    records,
    hidesFilter = false,
    hidesInspector = false,
  }: Props = $props();

  const scope = $derived(workbench.scopeOf(item));
  const only = $derived(navigation.route.view === 'dataset' ? navigation.route.only : undefined);
</script>

<FrameHeader {item} {main} {ownsPrimary} {covers} />
<div class="frame">
  <div class="centre">
    {#if scope && !hidesFilter}<FilterBar {scope} />{/if}
    {#if only}
      <section class="toolbar only" aria-label="Shown records">
        <span class="clip">{only.label}</span>
        <span class="grow muted count">{formatCount(only.ids.length)} of {formatCount(item.count)}</span>
        <button class="quiet" onclick={() => navigation.openDataset(item.path)}>Show all</button>
      </section>
    {/if}
    {@render children()}
    {#if records || scope}<SelectionBar
        item={records?.of ?? item}
        records={{
          ...records,
          filtered: records?.filtered ?? (only && { count: only.ids.length, ids: () => only.ids }),
        }}
      />{/if}
  </div>
  {#if layout.inspector && !hidesInspector}
    <Splitter label="Inspector width" pane="right" min={240} max={640} bind:size={layout.inspectorWidth} />
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
    <section
      class="page inspector"
      aria-label="Inspector"
      tabindex="0"
      data-pane
      style:width="{layout.inspectorWidth}px"
    >
      {#if selection}
        {@render selection()}
      {:else}
        <About {item} {overview} />
      {/if}
    </section>
  {/if}
</div>

<style>
  .frame {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .centre {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-width: var(--least-centre);
  }
  .only {
    background: var(--selected);
  }
  .count {
    min-width: max-content;
  }
  .inspector {
    container: inspector / inline-size;
    gap: 16px;
    min-width: 0;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
  .inspector > :global(*) {
    flex-shrink: 0;
  }
</style>
