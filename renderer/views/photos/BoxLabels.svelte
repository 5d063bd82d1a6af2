<!-- @component Labels over a photo's boxes. Earlier rows come first, and a label that would cover another is left out. -->
<script lang="ts">
  import type { Boxes } from '../../../core/tools/browsing/image-cards.ts';
  import { coloursOf, cornersOf, labelOf } from './boxes.svelte.ts';

  const { card, rows, names, kept }: { card: Boxes; rows: number[]; names: readonly string[]; kept?: number } =
    $props();

  const LABEL_HEIGHT = 16;
  const LETTER_WIDTH = 6.5;
  const PADDING = 8;
  /** On a smaller photo a label has no confidence, and covers less. */
  const SCORED_PX = 200;
  let width = $state(0);
  let height = $state(0);

  const placed = $derived(
    rows.map((row) => {
      const text =
        `${labelOf(card, row, names)} ${(width >= SCORED_PX && card.confidences?.[row].toFixed(2)) || ''}`.trim();
      const [x1, y1] = cornersOf(card, row);
      const extent = text.length * LETTER_WIDTH + PADDING;
      const left = Math.max(0, Math.min(x1 * width - 1, width - extent));
      return { row, text, left, right: left + extent, top: Math.max(0, y1 * height - LABEL_HEIGHT) };
    }),
  );
  const shown = $derived(
    placed.reduce<typeof placed>((chosen, label) => {
      const covers = chosen.some(
        ({ left, right, top }) => label.left < right && left < label.right && Math.abs(label.top - top) < LABEL_HEIGHT,
      );
      return covers ? chosen : [...chosen, label];
    }, []),
  );
</script>

<div aria-hidden="true" bind:clientWidth={width} bind:clientHeight={height}>
  {#each shown as { row, text, left, top } (row)}
    {const { colour, ink } = $derived(coloursOf(card, row, kept))}
    <span style:left="{left}px" style:top="{top}px" style:background={colour} style:color={ink}>{text}</span>
  {/each}
</div>

<style>
  div {
    position: absolute;
    inset: 0;
    pointer-events: none;
  }
  span {
    position: absolute;
    padding: 0 4px;
    font: var(--font-badge);
    white-space: nowrap;
  }
</style>
