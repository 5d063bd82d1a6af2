<!-- @component The points, with the names of their clusters. A click picks one, a drag draws a lasso, and the wheel zooms. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { MediaQuery } from 'svelte/reactivity';
  import { counted } from '../../../core/base/wording.ts';
  import type { ClusterLabel } from '../../../core/tools/browsing/map/browsed-map.ts';
  import type { Colouring } from '../../../core/tools/browsing/map/colouring.ts';
  import type { Mask } from '../../../core/tools/browsing/map/point-set.ts';
  import { layout } from '../../state/layout.svelte.ts';
  import { Camera } from './camera.svelte.ts';
  import ClusterLabels from './ClusterLabels.svelte';
  import { nearestPoint, pixelOf, pointsInside, type Point } from './geometry.ts';
  import { inksOf } from './inks.ts';
  import type { Combining } from './map-selection.svelte.ts';
  import { Painter, stackingOf } from './painter.ts';

  interface Props {
    positions: Float32Array;
    colouring?: Colouring;
    labels: ClusterLabel[];
    /** What the filter keeps. */
    kept?: Mask;
    /** The others fade. */
    lit?: Mask;
    /** Hits. */
    marked?: Mask;
    picked?: number;
    neighbours: number[];
    /** A drag moves the map. */
    pans: boolean;
    onpick(point: number | undefined, how: Combining): void;
    onlasso(points: Mask, how: Combining): void;
    preview: Snippet<[number]>;
  }
  const { positions, colouring, labels, kept, lit, marked, picked, neighbours, pans, onpick, onlasso, preview }: Props =
    $props();

  const REACH = 8;
  const PAN_PX = 40;
  const ZOOM_STEP = 1.6;
  const isDark = new MediaQuery('prefers-color-scheme: dark');
  const camera = new Camera();
  const hint = $props.id();

  let canvas: HTMLCanvasElement;
  let painter: Painter | undefined;
  let width = $state(0);
  let height = $state(0);
  let drag = $state.raw<{ path: Point[]; isPan: boolean; hasMoved: boolean }>();
  /** Where the pointer rests, or the middle while keys move the map. */
  let aim = $state.raw<Point>();
  let usesKeys = $state(false);

  const count = $derived(positions.length / 2);
  const keys = $derived(stackingOf(count, { colouring, kept, lit, marked }));
  const hovered = $derived(aim && nearestPoint(aim, usesKeys ? PAN_PX : REACH, positions, camera.projection, kept));
  const at = (point: number): Point => pixelOf(camera.projection, positions, point);

  $effect(() => {
    const size = [width, height] as const;
    untrack(() => camera.resize(...size));
  });
  $effect(() => {
    void [isDark.current, layout.theme];
    const [inks, stacked] = [inksOf(canvas, colouring?.entries), keys];
    $effect(() => {
      const view = { ...camera.projection, width, height, ratio: Math.min(2, devicePixelRatio) };
      if (width > 0 && height > 0) (painter ??= new Painter(canvas)).paint(positions, stacked, inks, view);
    });
  });

  function combining({ shiftKey, altKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent): Combining {
    return altKey ? 'remove' : shiftKey || ctrlKey || metaKey ? 'add' : 'replace';
  }

  function onpointerdown({ pointerId, offsetX, offsetY, button, shiftKey, altKey }: PointerEvent): void {
    canvas.setPointerCapture(pointerId);
    drag = { path: [[offsetX, offsetY]], isPan: button !== 0 || (pans && !shiftKey && !altKey), hasMoved: false };
    [aim, usesKeys] = [undefined, false];
  }

  function onpointermove({ offsetX: x, offsetY: y }: PointerEvent): void {
    if (!drag) return void ([aim, usesKeys] = [[x, y], false]);
    const [lastX, lastY] = drag.path[drag.path.length - 1];
    if (!drag.hasMoved && Math.hypot(x - lastX, y - lastY) < REACH / 2) return;
    if (drag.isPan) camera.panBy(x - lastX, y - lastY);
    drag = { ...drag, hasMoved: true, path: [...(drag.isPan ? [] : drag.path), [x, y]] };
  }

  function onpointerup(event: PointerEvent): void {
    const ended = drag;
    drag = undefined;
    if (!ended || event.button !== 0) return;
    if (!ended.hasMoved)
      onpick(nearestPoint(ended.path[0], REACH, positions, camera.projection, kept), combining(event));
    else if (!ended.isPan) onlasso(pointsInside(ended.path, positions, camera.projection), combining(event));
  }

  function onwheel({ offsetX, offsetY, deltaY }: WheelEvent): void {
    camera.zoomBy(2 ** (-deltaY / 400), [offsetX, offsetY]);
    aim = undefined;
  }

  function onkeydown(event: KeyboardEvent): void {
    if (event.target !== event.currentTarget || event.ctrlKey || event.metaKey) return;
    const step = event.shiftKey ? PAN_PX / 8 : PAN_PX;
    const inSight: Point[] = [
      [0, 0],
      [width, 0],
      [width, height],
      [0, height],
    ];
    const actions: Record<string, (() => void) | undefined> = {
      ArrowLeft: () => camera.panBy(step, 0),
      ArrowRight: () => camera.panBy(-step, 0),
      ArrowUp: () => camera.panBy(0, step),
      ArrowDown: () => camera.panBy(0, -step),
      '+': () => camera.zoomBy(ZOOM_STEP),
      '=': () => camera.zoomBy(ZOOM_STEP),
      '-': () => camera.zoomBy(1 / ZOOM_STEP),
      '0': () => camera.zoomBy(0),
      Enter: () => onpick(hovered, combining(event)),
      a: () => onlasso(pointsInside(inSight, positions, camera.projection), combining(event)),
    };
    const act = actions[event.key] ?? actions[event.key.toLowerCase()];
    if (!act) return;
    [aim, usesKeys] = [camera.middle, true];
    act();
    event.preventDefault();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions (it has keys of its own) -->
<div
  class="plot"
  role="application"
  tabindex="0"
  aria-label="Map of {counted(count, 'point')}"
  aria-describedby={hint}
  bind:clientWidth={width}
  bind:clientHeight={height}
  {onkeydown}
  onblur={() => ([aim, usesKeys] = [undefined, false])}
>
  <canvas
    bind:this={canvas}
    style:cursor={drag?.isPan ? 'grabbing' : hovered !== undefined ? 'pointer' : pans ? 'grab' : 'crosshair'}
    {onpointerdown}
    {onpointermove}
    {onpointerup}
    {onwheel}
    onpointercancel={() => (drag = undefined)}
    onpointerleave={() => (aim = undefined)}
    oncontextmenu={(event) => event.preventDefault()}
  ></canvas>
  <ClusterLabels {labels} {camera} {width} {height} />
  <svg aria-hidden="true">
    {#if picked !== undefined}
      {const [x, y] = $derived(at(picked))}
      {#each neighbours as point, rank (rank)}
        {const [cx, cy] = $derived(at(point))}
        <line x1={x} y1={y} x2={cx} y2={cy} /><circle {cx} {cy} r="4" />
      {/each}
      <circle class="picked" cx={x} cy={y} r="7" />
    {/if}
    {#if hovered !== undefined}<circle cx={at(hovered)[0]} cy={at(hovered)[1]} r="7" />{/if}
    {#if usesKeys}<path d="M{camera.middle.join(' ')}m-12 0h24m-12-12v24" />{/if}
    {#if drag && !drag.isPan}<polygon points={drag.path.join(' ')} />{/if}
  </svg>
  {#if hovered !== undefined}
    {const [x, y] = $derived(at(hovered))}
    <div
      class="preview"
      role="tooltip"
      style:translate="{x > width / 2 ? `max(4px, ${x - 14}px - 100%)` : `${x + 14}px`} clamp(4px, {y}px - 50%, {height -
        4}px - 100%)"
    >
      {@render preview(hovered)}
    </div>
  {/if}
  <p id={hint} class="hint small muted" hidden={!usesKeys}>
    Arrows move, + and − zoom. Enter selects the point in the middle, and A all in sight.
  </p>
  <div class="zoom">
    <button aria-label="Zoom in" title="Zoom in (+)" onclick={() => camera.zoomBy(ZOOM_STEP)}>+</button>
    <button aria-label="Zoom out" title="Zoom out (−)" onclick={() => camera.zoomBy(1 / ZOOM_STEP)}>−</button>
    <button aria-label="Show the whole map" title="Show the whole map (0)" onclick={() => camera.zoomBy(0)}>⤢</button>
  </div>
</div>

<style>
  .plot {
    position: relative;
    flex: 1;
    min-height: 0;
    contain: strict;
    outline: none;
    user-select: none;
  }
  canvas,
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
    touch-action: none;
  }
  svg {
    fill: none;
    stroke: var(--text);
    stroke-width: 1.5;
    pointer-events: none;
  }
  .plot:focus-visible svg {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  line {
    stroke-opacity: 0.45;
    stroke-width: 1;
  }
  .picked {
    fill: var(--text);
    stroke: var(--bg);
    stroke-width: 3;
  }
  polygon {
    fill: var(--accent);
    fill-opacity: 0.12;
    stroke: var(--accent);
    stroke-dasharray: 4 3;
  }
  .preview,
  .hint,
  .zoom {
    position: absolute;
  }
  .preview {
    z-index: 1;
    pointer-events: none;
  }
  .hint {
    top: 4px;
    left: 4px;
    margin-right: 44px;
    padding: 4px 12px;
    background: var(--bg);
    pointer-events: none;
  }
  .zoom {
    top: 8px;
    right: 8px;
    display: grid;
    gap: 2px;
  }
  .zoom button {
    width: 24px;
    height: 24px;
    padding: 0;
  }
</style>
