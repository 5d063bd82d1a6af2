<!-- @component A row for each vector, with as many of its columns as fit. -->
<script lang="ts">
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { VectorList, VectorRow } from '../../../core/tools/browsing/vector-rows.ts';
  import Empty from '../../shared/Empty.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import PagedGrid from '../../shared/PagedGrid.svelte';
  import { Pager } from '../../shared/pager.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import RowPhoto from './RowPhoto.svelte';
  import VectorGlimpse from './VectorGlimpse.svelte';

  interface Props extends VectorList {
    selected?: VectorRow;
  }
  let { path, count, column, dataset, selected = $bindable() }: Props = $props();

  const [FIXED_PX, COLUMN_PX] = [280, 100];
  /** As the first page has them, so that they stay while the rows scroll. */
  let shape = $state.raw({ hasIds: false, hasPhotos: false, hasTexts: false, names: [] as string[] });
  let width = $state(0);

  const pager = new Pager<VectorRow>(() => {
    const list = { path, count, column, dataset };
    return async (range, signal) => {
      const page = await query('lookup vector rows', { ...list, ...range }, signal);
      if (range.offset === 0) shape = shapeOf(page.items);
      return page;
    };
  });
  const room = $derived(Math.floor((width - FIXED_PX) / COLUMN_PX) - Number(shape.hasIds) - 2 * Number(shape.hasTexts));
  const names = $derived(shape.names.slice(0, Math.max(room, shape.hasTexts ? 0 : 1)));

  const textOf = ({ sample, cells }: VectorRow): string | undefined => sample?.text ?? cells.text ?? cells.caption;
  const idOf = ({ sample, id }: VectorRow): string | undefined => id ?? sample?.id;

  function shapeOf(rows: VectorRow[]): typeof shape {
    const isShown = (name: string): boolean =>
      [textOf, idOf].some((shown) => rows.every((row) => row.cells[name] === shown(row)));
    return {
      hasIds: rows.some((row) => (idOf(row) ?? String(row.row)) !== String(row.row)),
      hasPhotos: rows.some(({ photo, sample }) => (photo ?? sample?.photo) !== undefined),
      hasTexts: rows.some((row) => textOf(row) && textOf(row) !== idOf(row)),
      names: [...new Set(rows.flatMap(({ cells }) => Object.keys(cells)))].filter((name) => !isShown(name)),
    };
  }
  const showsIds = $derived(shape.hasIds && (room >= 0 || !shape.hasTexts));
  const isBare = $derived(!shape.hasIds && !shape.hasTexts && names.length === 0);
</script>

<div class="line head small muted" bind:clientWidth={width}>
  <span class="figure">Row</span>
  {#if shape.hasPhotos}<span class="photo">Photo</span>{/if}
  {#if showsIds}<span class="cell">Id</span>{/if}
  {#if shape.hasTexts}<span class="cell wide">Text</span>{/if}
  {#each names as name (name)}<span class="cell clip" title={name}>{name}</span>{/each}
  <span class="figure">Length</span>
  <span class={isBare ? 'cell' : 'glimpse'}>First values</span>
</div>
<PagedGrid {pager} label="Vectors" listName={column} cellHeight={shape.hasPhotos ? 48 : 28} bind:selected>
  {#snippet cell(row)}
    <div class="line small">
      <span class="figure muted">{formatCount(row.row)}</span>
      {#if shape.hasPhotos}<div class="photo"><RowPhoto {row} {dataset} size={64} /></div>{/if}
      {#if showsIds}<span class="cell"><MiddleClip text={idOf(row) ?? ''} /></span>{/if}
      {#if shape.hasTexts}<span class="cell wide clip" title={textOf(row)}>{textOf(row)}</span>{/if}
      {#each names as name (name)}<span class="cell clip" title={row.cells[name]}>{row.cells[name]}</span>{/each}
      <span class={['figure', { odd: !(row.length > 0 && row.length < Infinity) }]}>{row.length.toPrecision(4)}</span>
      <VectorGlimpse values={row.values} />
      {#if isBare}
        <span class="cell clip mono muted">
          {Array.from(row.values.slice(0, 12), (value) => value.toPrecision(3)).join(', ')}
        </span>
      {/if}
    </div>
  {/snippet}
  {#snippet empty()}<Empty message="It holds no vectors." />{/snippet}
</PagedGrid>
{#if pager.total !== undefined && pager.total < count}
  <p class="toolbar small muted">The first {formatCount(pager.total)} of {counted(count, 'vector')} are listed.</p>
{/if}

<style>
  .line {
    display: flex;
    align-items: center;
    gap: 12px;
    height: 100%;
    padding: 0 16px 0 4px;
  }
  .head {
    flex: none;
    height: 28px;
    overflow: hidden;
    border-bottom: 1px solid var(--line);
    font-weight: 600;
    scrollbar-gutter: stable;
  }
  .figure {
    flex: none;
    width: 56px;
    text-align: right;
  }
  .odd {
    color: var(--danger);
  }
  .photo {
    flex: none;
    width: 56px;
  }
  div.photo {
    height: 42px;
    overflow: hidden;
  }
  .cell {
    flex: 1 1 0;
    min-width: 0;
  }
  .wide {
    flex-grow: 2.5;
  }
  .glimpse {
    flex: none;
    width: 96px;
  }
</style>
