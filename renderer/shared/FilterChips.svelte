<!-- @component How many items pass the filters, and a removable chip for each filter. -->
<script lang="ts" module>
  import type { Span } from '../../core/tools/browsing/filtered-page.ts';

  export interface Chip {
    label: string;
    remove(): void;
  }

  /** The chip of a histogram's brush, if it has one. */
  export function spanChips(span: Span | undefined, unit: string, remove: () => void): Chip[] {
    return span ? [{ label: `${[...new Set(span)].join(' to ')} ${unit}`, remove }] : [];
  }
</script>

<script lang="ts">
  import { formatShare } from '../../core/base/wording.ts';

  interface Props {
    /** Such as `1,204 of 31,783 images`. */
    count?: string;
    chips: Chip[];
    /** The share of the records seen so far, while a filter is at work. */
    searched?: number;
  }
  const { count, chips, searched }: Props = $props();
</script>

<div class="row grow small">
  {#if count}<strong data-count>{count}</strong>{/if}
  {#if searched !== undefined}<span class="muted">so far, {formatShare(searched)} searched</span>{/if}
  {#each chips as { label, remove }, index (index)}
    <button class="row" aria-label="Remove filter: {label}" title="Remove this filter" onclick={remove}>
      <span class="clip">{label}</span>✕
    </button>
  {/each}
</div>

<style>
  div {
    white-space: nowrap;
  }
  button {
    flex: 0 1 auto;
    gap: 4px;
    min-width: 48px;
    max-width: 200px;
    height: 24px;
    padding: 0 8px;
    border: 0;
    border-radius: 12px;
    background: var(--selected);
  }
</style>
