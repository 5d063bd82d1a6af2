<script lang="ts">
  import { FACT } from '../../../core/data/kind.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import TablePreview, { type ColumnChoice } from './TablePreview.svelte';

  const { item, description }: ViewProps = $props();

  const view = viewState<{ columns: ColumnChoice }>({ columns: {} }, { undoable: ['columns'] });
</script>

<DatasetFrame {item} ownsPrimary covers="text build">
  <div class="page grow">
    <TablePreview
      file={item.path}
      choice={view.columns}
      onchoose={(change) => (view.columns = { ...view.columns, ...change })}
    />
  </div>
  <div class="toolbar">
    <button class="primary" onclick={() => navigation.openForm('text build', { files: [item.path], ...view.columns })}>
      Build text DB
    </button>
    <span class="muted small">Next you choose the tokenizer and the image DB.</span>
  </div>
  <!-- The preview shows the columns as they are chosen now. -->
  {#snippet overview()}<Facts facts={description.facts} except={[FACT.readAs, FACT.problem]} />{/snippet}
</DatasetFrame>

<style>
  .page {
    gap: 12px;
  }
  .toolbar {
    padding: 8px 16px;
    border-top: 1px solid var(--line);
    border-bottom: 0;
  }
</style>
