<!-- @component Previous and Next for a list that is shown a page at a time. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';

  interface Props {
    offset: number;
    size: number;
    total: number;
    /** In the plural. */
    unit: string;
  }
  let { offset = $bindable(), size, total, unit }: Props = $props();

  // The list may have shrunk under the page.
  $effect(() => {
    if (offset >= total && offset > 0) offset = Math.max(0, Math.ceil(total / size) - 1) * size;
  });
</script>

{#if total > size}
  <nav class="row" aria-label="Pages of {unit}">
    <span class="muted small">
      {formatCount(offset + 1)} to {formatCount(Math.min(total, offset + size))} of {formatCount(total)}
      {unit}
    </span>
    <button aria-label="Previous {unit}" disabled={offset === 0} onclick={() => (offset -= size)}>‹</button>
    <button aria-label="Next {unit}" disabled={offset + size >= total} onclick={() => (offset += size)}>›</button>
  </nav>
{/if}
