<!-- @component A photo that was dropped or picked, with the box that was searched with. Dragging draws another. -->
<script lang="ts">
  import type { Corners } from '../../../core/tools/browsing/photo-shape.ts';
  import BoxFrame, { insetOf } from '../photos/BoxFrame.svelte';
  import { showPreview } from './query-photo.ts';

  const { preview, used, onbox }: { preview: string; used?: number[]; onbox(box: string): void } = $props();

  /** Less is a click. */
  const LEAST_SIDE = 0.02;
  let aspect = $state(1);
  let drag = $state.raw<{ from: number[]; to: number[] }>();

  const dragged = $derived.by((): Corners | undefined => {
    if (!drag) return undefined;
    const [[x1, y1], [x2, y2]] = [drag.from, drag.to];
    return [Math.min(x1, x2), Math.min(y1, y2), Math.max(x1, x2), Math.max(y1, y2)];
  });
  const box = $derived(dragged ?? used);

  function pointOf({ currentTarget, clientX, clientY }: PointerEvent): number[] {
    const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height].map((share) => Math.max(0, Math.min(1, share)));
  }

  function onpointerdown(event: PointerEvent): void {
    if (event.button !== 0) return;
    (event.currentTarget as Element).setPointerCapture(event.pointerId);
    drag = { from: pointOf(event), to: pointOf(event) };
  }

  function onpointerup(): void {
    const corners = dragged;
    drag = undefined;
    if (!corners || Math.min(corners[2] - corners[0], corners[3] - corners[1]) < LEAST_SIDE) return;
    onbox(corners.map((share) => Number(share.toFixed(3))).join());
  }

  function onload({ currentTarget }: Event): void {
    const { naturalWidth, naturalHeight } = currentTarget as HTMLImageElement;
    aspect = naturalWidth / naturalHeight;
  }
</script>

<div class="holder">
  <BoxFrame {aspect}>
    <img
      alt="The query"
      draggable="false"
      {onload}
      {onpointerdown}
      onpointermove={(event) => drag && (drag = { ...drag, to: pointOf(event) })}
      {onpointerup}
      onpointercancel={() => (drag = undefined)}
      {@attach showPreview(preview)}
    />
    {#if box}<div class="box" data-query-box style:inset={insetOf(box)}></div>{/if}
  </BoxFrame>
</div>

<style>
  .holder {
    position: relative;
    flex: 1;
    border-radius: var(--radius);
    background: var(--hover);
  }
  img {
    position: absolute;
    width: 100%;
    height: 100%;
    cursor: crosshair;
    touch-action: none;
  }
  .box {
    position: absolute;
    border: 2px solid var(--box-3);
    box-shadow: 0 0 0 100vmax var(--scrim);
    pointer-events: none;
  }
</style>
