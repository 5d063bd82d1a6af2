<!-- @component Zooms its content by the wheel, a pinch or a double click, and pans it by dragging. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    /** The photo's size in pixels, once it is known. */
    natural?: [width: number, height: number];
    /** Given the pixels that the longer side takes. */
    children: Snippet<[number]>;
  }
  const { natural, children }: Props = $props();

  /** A small photo is enlarged to fit, but only so far. */
  const MOST_FITTED = 3;
  const MOST_SCALE = 16;

  let width = $state(0);
  let height = $state(0);
  let zoom = $state(1);
  /** The point of the photo that is in the middle, in fractions. */
  let centre = $state.raw([0.5, 0.5]);
  let isDragging = $state(false);

  const whole = $derived(natural ?? [width || 1, height || 1]);
  const fitted = $derived(Math.min(MOST_FITTED, width / whole[0], height / whole[1]));
  const extent = $derived(whole.map((side) => side * fitted * zoom));
  const corner = $derived(
    [width, height].map((room, axis) => {
      const spare = room - extent[axis];
      return spare >= 0 ? spare / 2 : Math.max(spare, Math.min(0, room / 2 - centre[axis] * extent[axis]));
    }),
  );

  /** Of the photo's own size. */
  export function scale(): number {
    return fitted * zoom;
  }

  /** The point under `at` stays where it is. A factor of 0 fits the photo. */
  export function zoomBy(factor: number, at = [width / 2, height / 2]): void {
    const next = Math.max(1, Math.min(Math.max(2, MOST_SCALE / fitted), zoom * factor));
    const moved = corner.map((start, axis) => at[axis] - ((at[axis] - start) * next) / zoom);
    zoom = next;
    place(moved);
  }

  export function panBy(right: number, down: number): void {
    place([corner[0] + right, corner[1] + down]);
  }

  function place(wanted: number[]): void {
    centre = [width, height].map((room, axis) => (room / 2 - wanted[axis]) / extent[axis]);
  }

  function pointOf({ currentTarget, clientX, clientY }: MouseEvent): number[] {
    const { left, top } = (currentTarget as Element).getBoundingClientRect();
    return [clientX - left, clientY - top];
  }

  function onwheel(event: WheelEvent): void {
    event.preventDefault();
    zoomBy(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), pointOf(event));
  }

  function onpointerdown({ currentTarget, pointerId, button }: PointerEvent): void {
    if (button === 0) (currentTarget as Element).setPointerCapture(pointerId);
    isDragging = button === 0;
  }
</script>

<div
  class={['stage', { zoomed: zoom > 1, isDragging }]}
  role="presentation"
  bind:clientWidth={width}
  bind:clientHeight={height}
  {onwheel}
  {onpointerdown}
  onpointermove={({ movementX, movementY }) => isDragging && panBy(movementX, movementY)}
  onlostpointercapture={() => (isDragging = false)}
  ondblclick={(event) => zoomBy(zoom > 1 ? 0 : 3, pointOf(event))}
>
  {#if width > 0}
    <div
      class="content"
      style:translate="{corner[0]}px {corner[1]}px"
      style:width="{extent[0]}px"
      style:height="{extent[1]}px"
    >
      {@render children(zoom > 1 ? Infinity : Math.max(...extent))}
    </div>
  {/if}
</div>

<style>
  .stage {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: hidden;
    cursor: zoom-in;
    touch-action: none;
    user-select: none;
  }
  .zoomed {
    cursor: grab;
  }
  .zoomed.isDragging {
    cursor: grabbing;
  }
  .content {
    position: absolute;
  }
</style>
