<!-- @component An evaluation's figures, with the two directions side by side. -->
<script lang="ts">
  import { formatCount, formatShare } from '../../../core/base/wording.ts';
  import type { Evaluation } from '../../../core/tools/retrieval/results.ts';

  const { evaluation }: { evaluation: Evaluation } = $props();

  const ROWS = [
    ['Recall@1', 'r1', formatShare],
    ['Recall@5', 'r5', formatShare],
    ['Recall@10', 'r10', formatShare],
    ['Median rank', 'medianRank', String],
    ['Queries', 'queries', formatCount],
    ['Decided by a tie', 'ties', formatCount],
  ] as const;
  const directions = $derived([evaluation.textToImage, evaluation.imageToText]);
</script>

<table aria-label="Recall">
  <tbody>
    <tr><td></td><th class="number">Text to image</th><th class="number">Image to text</th></tr>
    {#each ROWS as [label, name, format] (name)}
      {#if name !== 'ties' || directions.some(({ ties }) => ties > 0)}
        <tr>
          <th class="muted" scope="row">{label}</th>
          {#each directions as recalls, place (place)}<td class="number">{format(recalls[name])}</td>{/each}
        </tr>
      {/if}
    {/each}
  </tbody>
</table>

<style>
  [scope='row'] {
    font-weight: 400;
    white-space: nowrap;
  }
</style>
