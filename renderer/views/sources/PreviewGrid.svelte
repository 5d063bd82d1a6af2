<!-- @component The first samples of a source, from the small dataset at `path`. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { counted } from '../../../core/base/wording.ts';
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { tileSize } from '../../shared/TileSize.svelte';
  import { query } from '../../state/bridge.ts';
  import SampleTile, { tileHeight } from '../samples/SampleTile.svelte';

  /** `children` follow the count in the toolbar. */
  const { path, children }: { path: string; children: Snippet } = $props();

  const size = tileSize();
  const pager = new Pager<SampleCard>(() => {
    const list = { path };
    return (range, signal) => query('lookup samples', { ...list, ...range }, signal);
  });
</script>

<div class="toolbar small">
  <strong>{pager.total ? `A preview of ${counted(pager.total, 'sample')}` : 'A preview'}</strong>
  {@render children()}
</div>
<div class="grid">
  <PagedGrid {pager} label="Preview" cellWidth={size} cellHeight={tileHeight(size)}>
    {#snippet cell(sample)}<SampleTile {path} {sample} {size} boxes />{/snippet}
    {#snippet empty()}{/snippet}
  </PagedGrid>
</div>

<style>
  .toolbar {
    flex-wrap: nowrap;
    height: 37px;
    gap: 16px;
  }
  strong {
    flex: none;
  }
  .grid {
    display: contents;
  }
  .grid > :global([role='listbox']) {
    padding-inline: 12px 4px;
  }
</style>
