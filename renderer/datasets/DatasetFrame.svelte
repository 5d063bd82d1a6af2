<!-- @component What every dataset's view has: a header with the next steps, a body, and the inspector. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount } from '../../core/base/wording.ts';
  import type { Records } from '../selections/records.ts';
  import SelectionBar from '../selections/SelectionBar.svelte';
  import TagList from '../selections/TagList.svelte';
  import Menu from '../shared/Menu.svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import Splitter from '../shared/Splitter.svelte';
  import { layout } from '../state/layout.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { CatalogItem } from '../../core/workbench/model.ts';
  import FilterBar from './FilterBar.svelte';
  import Lineage from './Lineage.svelte';
  import { nextSteps } from './next-steps.ts';
  import TabStrip from './TabStrip.svelte';

  interface Props {
    item: CatalogItem;
    children: Snippet;
    /** The inspector's content while something is selected. */
    selection?: Snippet;
    /** Its content otherwise, above the lineage. */
    overview?: Snippet;
    /** The body has the view's one primary button. */
    ownsPrimary?: boolean;
    /** The view's own main action, which comes before the next steps. */
    main?: { label: string; run(): unknown };
    /** An operation that the body offers itself, so the header need not. */
    covers?: string;
    /** Operations that come last, since the body has a better way to them. */
    demotes?: string[];
    /** Feeds the selection bar. */
    records?: Records;
    /** The body shows the dataset's filter in a way of its own, or does not obey it. */
    hidesFilter?: boolean;
  }
  const {
    item,
    children,
    selection,
    overview,
    ownsPrimary = false,
    main,
    covers,
    demotes = [],
    records,
    hidesFilter = false,
  }: Props = $props();

  const dataset = $derived(workbench.ownerOf(item));
  const scope = $derived(workbench.scopeOf(item));
  const where = $derived(item.kind === 'dataset' ? scope?.where : undefined);

  const only = $derived(navigation.route.view === 'dataset' ? navigation.route.only : undefined);
  const ROOMY_PX = 640;
  let width = $state(ROOMY_PX);
  const stepsAsButtons = $derived((width < ROOMY_PX ? 1 : 2) - (main ? 1 : 0));
  const steps = $derived(
    nextSteps(item)
      .filter(({ operation }) => operation !== covers)
      .sort((a, b) => Number(demotes.includes(a.operation)) - Number(demotes.includes(b.operation)))
      .map(({ label, operation, input }) => ({
        label,
        run: () => navigation.openForm(operation, where ? { ...input, where } : input),
      })),
  );
  const more = $derived([
    ...steps.slice(stepsAsButtons),
    { label: 'Remove from catalog (keeps the files)', run: () => workbench.remove(item.path) },
  ]);
</script>

<div class="frame">
  <div class="centre" bind:clientWidth={width}>
    <header class={['row', { tabbed: dataset }]}>
      <div class="grow">
        <h1 class="clip">{(dataset ?? item).name}</h1>
        <div class="row muted small">
          <span class="kind">{item.title}</span><MiddleClip text={item.path} tail={20} />
        </div>
      </div>
      {#if main}<button class="primary" onclick={main.run}>{main.label}</button>{/if}
      {#each steps.slice(0, stepsAsButtons) as { label, run }, index (index)}
        <button class={{ primary: index === 0 && !ownsPrimary && !main }} onclick={run}>{label}</button>
      {/each}
      <Menu label="More" actions={more} />
    </header>
    {#if dataset}<TabStrip {dataset} {item} />{/if}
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
  {#if layout.inspector}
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
        <h2>About this dataset</h2>
        <TagList path={item.path} />
        {@render overview?.()}
        <Lineage {item} />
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
  header {
    padding: 12px 16px;
    border-bottom: 1px solid var(--line);
  }
  .tabbed {
    padding-bottom: 0;
    border-bottom: 0;
  }
  .only {
    background: var(--selected);
  }
  .count {
    min-width: max-content;
  }
  .kind {
    flex: none;
    font-weight: 600;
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
