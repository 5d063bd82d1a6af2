<!-- @component The first samples of a source, from the small dataset at `path`. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import SampleTile, { tileHeight } from '../samples/SampleTile.svelte';

  const { path, note }: { path: string; note: string } = $props();

  const SIZE = 176;
  const pager = new Pager<SampleCard>(() => {
    const list = { path };
    return (range, signal) => query('lookup samples', { ...list, ...range }, signal);
  });
</script>

<p class="toolbar muted small">
  <span class="clip">{pager.total ? `A preview of ${counted(pager.total, 'sample')}. ` : ''}{note}</span>
</p>
<PagedGrid {pager} label="Preview" cellWidth={SIZE} cellHeight={tileHeight(SIZE)}>
  {#snippet cell(sample)}<SampleTile {path} {sample} size={SIZE} />{/snippet}
  {#snippet empty()}{/snippet}
</PagedGrid>
