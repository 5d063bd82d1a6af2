<script lang="ts">
  import type { ExampleCard } from '../../../core/tools/browsing/example-pages.ts';
  import Empty from '../../shared/Empty.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import EmbeddedPhoto from './EmbeddedPhoto.svelte';

  interface Props {
    files: string[];
    hasPhotos: boolean;
    selected?: ExampleCard;
  }
  let { files, hasPhotos, selected = $bindable() }: Props = $props();

  const pager = new Pager<ExampleCard>(() => {
    const shown = files;
    return (range, signal) => query('lookup examples', { files: shown, ...range }, signal);
  });

  /** Under a photo there is no room for the names. */
  function summary({ features }: ExampleCard): string {
    const telling = features.filter(({ preview }) => !/^(–$|image\/)/.test(preview));
    return telling.map(({ name, preview }) => `${hasPhotos ? '' : `${name}: `}${preview.slice(0, 40)}`).join(' · ');
  }
</script>

<PagedGrid
  {pager}
  label="Records"
  listName={files[0]}
  cellWidth={hasPhotos ? 160 : undefined}
  cellHeight={hasPhotos ? 168 : 24}
  bind:selected
>
  {#snippet cell(record)}
    <div class={['small', hasPhotos ? 'tile' : 'line']}>
      {#if hasPhotos}<div class="photo">
          {#if record.photo}<EmbeddedPhoto bytes={record.photo} size={200} />{/if}
        </div>{/if}
      <div class="row"><span class="muted number">{record.row}</span><span class="clip">{summary(record)}</span></div>
    </div>
  {/snippet}
  {#snippet empty()}<Empty message="These files hold no records." />{/snippet}
</PagedGrid>

<style>
  .tile {
    padding: 8px;
  }
  .photo {
    height: 128px;
    margin-bottom: 4px;
    overflow: hidden;
  }
  .line {
    padding: 4px 16px;
  }
  .line .number {
    min-width: 40px;
    text-align: right;
  }
</style>
