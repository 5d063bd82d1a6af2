<script lang="ts">
  import { FACT } from '../../../core/data/kind.ts';
  import type { AnnotationsDescription } from '../../../core/data/text/describe-annotations.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { pickPaths } from '../../state/system.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import { openSource, readSource } from './read-source.ts';
  import TablePreview, { type ColumnChoice } from './TablePreview.svelte';

  const { item, description }: ViewProps<AnnotationsDescription> = $props();

  const view = viewState<{ columns: ColumnChoice }>({ columns: {} }, { undoable: ['columns'] });

  const areBoxes = $derived(description.format === 'COCO objects');
  const main = $derived(
    areBoxes
      ? { label: 'Choose photos…', run: choosePhotos }
      : {
          label: 'Build text DB',
          run: () => navigation.openForm('text build', { files: [item.path], ...view.columns }),
        },
  );

  async function choosePhotos(): Promise<void> {
    const [photos] = await pickPaths({ pick: 'folder', title: 'Choose the folder of photos' });
    const { idField, textField, imageField } = view.columns;
    if (photos) await readSource({ sources: [item.path], photos, idField, textField, imageField });
  }
</script>

<DatasetFrame {item} {main} covers="text build">
  {#if areBoxes}
    <Empty message="This file has the boxes of photos that were not found near it. Choose their folder to see them.">
      <button onclick={() => openSource(item.path)}>Open without photos</button>
    </Empty>
  {:else}
    <div class="page grow">
      <TablePreview
        file={item.path}
        choice={view.columns}
        onchoose={(change) => (view.columns = { ...view.columns, ...change })}
      />
    </div>
    <div class="toolbar small">
      <span class="muted clip grow">With its photos, it opens as a grid.</span>
      <button onclick={choosePhotos}>Choose photos…</button>
    </div>
  {/if}
  <!-- The preview shows the columns as they are chosen now. -->
  {#snippet overview()}<Facts
      facts={description.facts}
      except={[FACT.readAs, FACT.problem, ...(areBoxes ? ['Task', 'Columns'] : [])]}
    />{/snippet}
</DatasetFrame>

<style>
  .page {
    gap: 12px;
  }
  .toolbar {
    flex-wrap: nowrap;
    background: var(--panel);
    border-top: 1px solid var(--line);
    border-bottom: 0;
  }
</style>
