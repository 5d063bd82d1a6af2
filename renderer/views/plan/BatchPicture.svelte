<!-- @component A batch as its rows of text, boxes and padding. The frame stands for `width` positions. -->
<script lang="ts">
  import type { BatchRow } from '../../../core/data/plans/preview.ts';

  const { rows, width, label }: { rows: BatchRow[]; width: number; label: string } = $props();

  /** More rows than there are pixels would only cost time. */
  const MOST_ROWS = 256;
  const drawn = $derived(rows.filter((_, row) => row % Math.ceil(rows.length / MOST_ROWS) === 0));
  const strips = (start: (row: BatchRow) => number, part: keyof BatchRow): string =>
    drawn.map((row, y) => `M${start(row)} ${y}h${row[part]}v1h${-row[part]}z`).join('');
</script>

<svg viewBox="0 0 {width} {drawn.length}" preserveAspectRatio="none" role="img" aria-label={label}>
  <path class="text" d={strips(() => 0, 'text')} />
  <path class="boxes" d={strips(({ text }) => text, 'boxes')} />
  <path class="padding" d={strips(({ text, boxes }) => text + boxes, 'padding')} />
</svg>

<style>
  svg {
    display: block;
    width: 100%;
    height: 100%;
    shape-rendering: crispEdges;
  }
  .text {
    fill: var(--accent);
  }
  .boxes {
    fill: var(--control);
  }
  .padding {
    fill: var(--box-0);
  }
</style>
