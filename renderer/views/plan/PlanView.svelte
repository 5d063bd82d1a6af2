<!-- @component The planners side by side on a plan's datasets, starting from its settings. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { FACT } from '../../../core/data/kind.ts';
  import type { PlanDescription } from '../../../core/data/plans/describe.ts';
  import { PLANNERS, type PlannerName } from '../../../core/data/plans/plan-buckets.ts';
  import { comparePlanners } from '../../../core/data/plans/preview.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Slider from '../../shared/Slider.svelte';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import BatchDetail from './BatchDetail.svelte';
  import PlanCoverage from './PlanCoverage.svelte';
  import PlannerColumn from './PlannerColumn.svelte';

  const { item, description }: ViewProps<PlanDescription> = $props();

  /** Past this many items, replanning waits until the slider rests. */
  const MOST_ITEMS_LIVE = 100_000;
  const REST_MS = 150;
  const PLANNER_NAMES = Object.keys(PLANNERS) as PlannerName[];

  const saved = untrack(() => description.options);
  const view = viewState(
    { maxTokens: saved.maxTokens, maxTxtLen: saved.maxTxtLen },
    { undoable: ['maxTokens', 'maxTxtLen'] },
  );
  let limits = $state.raw({ maxTokens: view.maxTokens, maxTxtLen: view.maxTxtLen });
  let chosen = $state.raw<{ planner: PlannerName; number: number }>();

  const scope = $derived(workbench.scopeOf(item));
  const all = new Loader((signal) => query('lookup item sizes', { plan: item.path }, signal));
  const previews = $derived(all.value && comparePlanners(all.value, { ...saved, ...limits }));
  const hasSavedLimits = $derived(limits.maxTokens === saved.maxTokens && limits.maxTxtLen === saved.maxTxtLen);
  /** The databases may have changed since the plan was made. */
  const isSaved = (planner: PlannerName): boolean =>
    hasSavedLimits &&
    planner === saved.planner &&
    previews?.[planner].stats.paddedTokens === description.stats.paddedTokens;
  const shown = $derived(
    chosen && previews && chosen.number < previews[chosen.planner].stats.batches ? chosen : undefined,
  );

  $effect(() => {
    const wanted = { maxTokens: view.maxTokens, maxTxtLen: view.maxTxtLen };
    if (untrack(() => JSON.stringify(limits)) === JSON.stringify(wanted)) return undefined;
    const timer = setTimeout(() => (limits = wanted), description.stats.items > MOST_ITEMS_LIVE ? REST_MS : 0);
    return () => clearTimeout(timer);
  });

  function saveAs(planner: PlannerName): void {
    const { datasets } = description;
    const images = [...new Set(datasets.flatMap((dataset) => dataset.images))];
    navigation.openForm('buckets', { ...saved, ...limits, planner, text: datasets.map(({ text }) => text), images });
  }
</script>

{#snippet detail()}
  {#if shown && previews && all.value}
    {const { planner, number } = $derived(shown)}
    <BatchDetail
      plan={item.path}
      all={all.value}
      preview={previews[planner]}
      {number}
      onsave={isSaved(planner)
        ? (gather) => navigation.openForm('batch', { plan: item.path, number, gather })
        : undefined}
    />
  {/if}
{/snippet}

<DatasetFrame {item} selection={shown && detail} records={{ onlySelected: true }} hidesFilter>
  {#if scope}<PlanCoverage {item} {scope} {description} />{/if}
  <div class="toolbar limits">
    <div class="grow">
      <Slider
        label="Token budget"
        min={256}
        max={Math.max(20_480, 2 * saved.maxTokens)}
        typedMax={2 ** 24}
        step={128}
        bind:value={view.maxTokens}
      />
    </div>
    <div class="grow">
      <Slider
        label="Longest text"
        min={-1}
        max={Math.max(128, saved.maxTxtLen)}
        typedMax={100_000}
        bind:value={view.maxTxtLen}
      />
    </div>
  </div>
  <Async loader={all}>
    {#snippet children(_items)}
      <div class="planners">
        {#each PLANNER_NAMES as planner (planner)}
          {#if previews}
            <PlannerColumn
              name={planner}
              preview={previews[planner]}
              maxTokens={limits.maxTokens}
              isSaved={isSaved(planner)}
              selected={shown?.planner === planner ? shown.number : undefined}
              onselect={(number) => (chosen = number === undefined ? undefined : { planner, number })}
              onsave={() => saveAs(planner)}
            />
          {/if}
        {/each}
      </div>
      <p class="row small muted legend">
        <i class="text"></i>Text <i class="boxes"></i>Boxes <i class="padding"></i>Padding <i></i>Unused budget
      </p>
    {/snippet}
  </Async>
  {#snippet overview()}
    <Histogram histogram={description.stats.lengths} label="Item length" unit="items" />
    <Facts facts={description.facts} except={[FACT.itemLength, FACT.textDbs]} />
  {/snippet}
</DatasetFrame>

<style>
  .limits {
    gap: 4px 24px;
    padding-block: 8px;
  }
  .limits > div {
    --slider-label-width: 84px;
    min-width: 208px;
  }
  .planners {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .legend {
    gap: 4px;
    padding: 4px 16px;
    border-top: 1px solid var(--line);
  }
  i {
    width: 12px;
    height: 12px;
    border: 1px solid var(--control);
    background: var(--panel);
  }
  i:not(:first-child) {
    margin-left: 12px;
  }
  .text {
    background: var(--accent);
  }
  .boxes {
    background: var(--control);
  }
  .padding {
    background: var(--box-0);
  }
</style>
