<!-- @component One planner's figures and batches. A batch's height is its share of the budget. -->
<script lang="ts">
  import { counted, formatCount, formatShare } from '../../../core/base/wording.ts';
  import { previewRows, type Preview } from '../../../core/data/plans/preview.ts';
  import Empty from '../../shared/Empty.svelte';
  import VirtualGrid from '../../shared/VirtualGrid.svelte';
  import BatchPicture from './BatchPicture.svelte';

  interface Props {
    name: string;
    preview: Preview;
    maxTokens: number;
    /** The settings are those of the plan that is open. */
    isSaved: boolean;
    selected?: number;
    onselect(number: number | undefined): void;
    onsave(): void;
  }
  const { name, preview, maxTokens, isSaved, selected, onselect, onsave }: Props = $props();

  const TITLES: Record<string, string | undefined> = { uniter: 'UNITER', tight: 'Tight' };
  const { stats, overBudget } = $derived(preview);
  const figures = $derived([
    ['Batches', formatCount(stats.batches)],
    ['Budget used', formatShare(stats.budgetUse)],
    ['Padding', formatShare(stats.padding)],
    ['Too long', formatCount(stats.dropped + overBudget)],
  ]);
</script>

<section aria-label="Planner {name}">
  <header class="stack">
    <div class="row">
      <h2 class="grow">{TITLES[name] ?? name}</h2>
      {#if isSaved}<span class="small muted saved">This plan</span>{:else}<button class="quiet" onclick={onsave}>
          Save as a plan…
        </button>{/if}
    </div>
    <dl>
      {#each figures as [title, value] (title)}<div>
          <dt class="small muted">{title}</dt>
          <dd>{value}</dd>
        </div>{/each}
    </dl>
    {#if overBudget > 0}<p class="small warning">⚠ {counted(overBudget, 'item')} too long for this budget</p>{/if}
  </header>
  {#if stats.batches === 0}
    <Empty message="No batch can be made. Raise the budget or the longest text." />
  {:else}
    <VirtualGrid label="Batches of {name}" count={stats.batches} cellWidth={80} cellHeight={96} {selected} {onselect}>
      {#snippet cell(number)}
        {const rows = $derived(number < stats.batches ? previewRows(preview, number) : [])}
        {const width = $derived(rows.length > 0 ? rows[0].text + rows[0].boxes + rows[0].padding : 1)}
        <div class="tile">
          <div class="budget">
            <div style:height="{((rows.length * width) / maxTokens) * 100}%">
              <BatchPicture {rows} {width} label="Batch {number}" />
            </div>
          </div>
          <span class="small muted">{rows.length} × {width}</span>
        </div>
      {/snippet}
    </VirtualGrid>
  {/if}
</section>

<style>
  section {
    display: flex;
    flex: 1;
    flex-direction: column;
    container-type: inline-size;
  }
  section:not(:first-child) {
    border-left: 1px solid var(--line);
  }
  header {
    padding: 8px 16px;
  }
  .saved {
    line-height: 24px;
  }
  dl {
    display: grid;
    grid-template-columns: repeat(4, auto);
    justify-content: space-between;
    gap: 4px 8px;
  }
  @container (width < 320px) {
    dl {
      grid-template-columns: 1fr 1fr;
    }
  }
  dd {
    font: var(--font-section);
  }
  .warning {
    color: var(--warn);
  }
  .tile {
    padding: 8px 8px 0;
  }
  .budget {
    height: 66px;
    border: 1px solid var(--line);
    background: var(--panel);
  }
</style>
