<script lang="ts">
  import type { TextRow } from '../../../core/browsing/text-rows.ts';
  import type { TextDbDescription } from '../../../core/text/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Histogram from '../../shared/Histogram.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import TextDetail from './TextDetail.svelte';

  const { item, description }: ViewProps<TextDbDescription> = $props();

  const pager = new Pager<TextRow>(() => (range, signal) => query('view texts', { path: item.path, ...range }, signal));
  let row = $state.raw<TextRow>();
</script>

{#snippet selection()}
  {#if row}<TextDetail path={item.path} {row} images={workbench.item(description.images ?? '')} />{/if}
{/snippet}

<DatasetFrame {item} selection={row && selection}>
  <div class="chart"><Histogram histogram={description.tokens} label="Tokens per text" unit="texts" /></div>
  <div class="columns heading muted" aria-hidden="true">
    <span>Id</span><span>Text</span><span class="number">Tokens</span>
  </div>
  <PagedGrid {pager} label="Texts" cellHeight={24} bind:selected={row}>
    {#snippet cell({ id, text, tokenCount, error })}
      <div class="columns">
        <span class="mono muted"><MiddleClip text={id} tail={6} /></span>
        <span class={['clip', { bad: error }]}>{error ? `✕ ${error}` : text}</span>
        <span class="number">{tokenCount}</span>
      </div>
    {/snippet}
    {#snippet empty()}<Empty message="This text DB holds no texts." />{/snippet}
  </PagedGrid>
  {#snippet overview()}<Facts facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .chart {
    padding: 16px 16px 8px;
  }
  .columns {
    display: grid;
    flex: none;
    grid-template-columns: 96px minmax(0, 1fr) 48px;
    align-items: center;
    gap: 16px;
    height: 24px;
    padding: 0 16px;
    font: var(--font-table);
  }
  .heading {
    border-bottom: 1px solid var(--line);
    font-weight: 600;
  }
  .number {
    text-align: right;
  }
  .bad {
    color: var(--danger);
  }
</style>
