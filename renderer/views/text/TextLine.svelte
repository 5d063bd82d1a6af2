<!-- @component One text in the list, in the columns that the list sets with `--columns`. -->
<script lang="ts">
  import type { TextRow } from '../../../core/tools/browsing/text-rows.ts';
  import TagChips from '../../selections/TagChips.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';
  import MarkedText from './MarkedText.svelte';
  import type { Columns } from './TextColumns.svelte';
  import TokenChips from './TokenChips.svelte';

  interface Props {
    path: string;
    dataset?: string;
    row: TextRow;
    columns: Columns;
    asTokens: boolean;
    terms: string[];
    limit: number;
    /** Its sample is selected. */
    isShared: boolean;
    onhover(length: number | undefined): void;
  }
  const { path, dataset, row, columns, asTokens, terms, limit, isShared, onhover }: Props = $props();

  const NO_BOXES = new Float32Array();
  const { tokenCount, storedCount } = $derived(row);
</script>

<div
  class={['line', { isShared }]}
  role="presentation"
  data-shared={isShared || undefined}
  onpointerenter={() => onhover(tokenCount)}
  onpointerleave={() => onhover(undefined)}
>
  {#if columns.photo}
    <span class="photo">
      {#if dataset && row.sample?.hasPhoto}
        <SamplePhoto path={dataset} id={row.sample.id} size={64} />
      {:else if row.photo}
        <BoxedPhoto card={{ photo: row.photo, boxesNorm: NO_BOXES }} />
      {/if}
    </span>
  {/if}
  <span class="row text">
    <TagChips {path} id={row.id} />
    {#if row.error}
      <span class="clip bad">✕ {row.error}</span>
    {:else if asTokens}
      <TokenChips tokens={row.tokens} />
    {:else}
      <span class={columns.photo ? 'wrapped' : 'clip'} data-text><MarkedText text={row.text} {terms} /></span>
      {#if row.unknownCount > 0}<span class="warn">? {row.unknownCount} unknown</span>{/if}
    {/if}
    {#if storedCount !== tokenCount}<span class="warn">▲ listed as {tokenCount}</span>{/if}
  </span>
  {#each row.cells.slice(0, columns.record.length + columns.sample.length) as cell, place (place)}
    <span class="clip" title={cell} data-cell>{cell}</span>
  {/each}
  {#if columns.id}<span class="mono muted id" data-id><MiddleClip text={row.id} tail={6} /></span>{/if}
  <span class={['number', { warn: storedCount > limit }]}>{storedCount > limit ? '▲ ' : ''}{storedCount}</span>
</div>

<style>
  .line {
    display: grid;
    grid-template-columns: var(--columns);
    align-items: center;
    gap: 12px;
    height: 100%;
    padding: 0 16px;
    font: var(--font-table);
  }
  .isShared {
    background: color-mix(in srgb, var(--selected) 40%, transparent);
    box-shadow: inset 3px 0 var(--accent);
  }
  .photo {
    display: flex;
    height: 36px;
  }
  .text {
    gap: 4px;
    min-width: 0;
    overflow: hidden;
    white-space: nowrap;
  }
  .wrapped {
    display: -webkit-box;
    overflow: hidden;
    white-space: normal;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 2;
    line-clamp: 2;
  }
  .id {
    grid-column: -3;
  }
  .number {
    grid-column: -2;
  }
  .bad {
    color: var(--danger);
  }
  .warn {
    color: var(--warn);
  }
</style>
