<script lang="ts">
  import type { ClusterLabel } from '../../../core/tools/browsing/map/browsed-map.ts';
  import type { Camera } from './camera.svelte.ts';
  import { placeLabels } from './place-labels.ts';

  const { labels, camera, width, height }: { labels: ClusterLabel[]; camera: Camera; width: number; height: number } =
    $props();

  const PADDING = 8;
  const ruler = new OffscreenCanvas(1, 1).getContext('2d') as OffscreenCanvasRenderingContext2D;
  ruler.font = `600 12px ${getComputedStyle(document.body).fontFamily}`;

  const measured = $derived(
    labels.map((label) => ({ ...label, width: ruler.measureText(label.text).width + PADDING })),
  );
  const placed = $derived(placeLabels(measured, camera.scale));
  const { left, top } = $derived(camera.projection);
  const inSight = $derived(
    placed.filter(({ x, y }) => x + left > 0 && x + left < width && y + top > 0 && y + top < height),
  );
</script>

<ul class="small" aria-label="Clusters in sight">
  {#each inSight as { label, x, y } (label)}
    <li
      class={{ coarse: label.level === 0 }}
      style:translate="calc({Math.round(x + left)}px - 50%) {Math.round(y + top) - 9}px"
    >
      {label.text}
    </li>
  {/each}
</ul>

<style>
  li {
    position: absolute;
    padding: 1px 4px;
    /* A plate behind the words would hide a small cluster. */
    -webkit-text-stroke: 3px var(--bg);
    paint-order: stroke;
    white-space: nowrap;
    pointer-events: none;
  }
  .coarse {
    font-weight: 600;
  }
</style>
