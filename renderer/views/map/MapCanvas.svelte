<!-- @component The points. A click picks one, a drag draws a lasso, and the wheel zooms. -->
<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import { isInside, nearestPoint, type Point } from './geometry.ts';

  interface Props {
    positions: Float32Array;
    picked?: number;
    neighbours: number[];
    lassoed: ReadonlySet<number>;
    onpick(point: number | undefined): void;
    onlasso(points: number[]): void;
  }
  const { positions, picked, neighbours, lassoed, onpick, onlasso }: Props = $props();

  const MARGIN = 24;
  const CLICK_REACH = 8;
  const MOST_ZOOM = 64;
  const isDark = new MediaQuery('prefers-color-scheme: dark');

  let canvas = $state<HTMLCanvasElement>();
  let width = $state(0);
  let height = $state(0);
  let camera = $state.raw({ zoom: 1, x: 0, y: 0 });
  let lasso = $state.raw<Point[]>([]);

  const count = $derived(positions.length / 2);
  const pixelOf = $derived.by(() => {
    const { zoom, x, y } = camera;
    const [scaleX, scaleY] = [width, height].map((side) => (side / 2 - MARGIN) * zoom);
    const [left, top] = [width / 2 + x, height / 2 + y];
    return (point: number): Point => [left + positions[2 * point] * scaleX, top + positions[2 * point + 1] * scaleY];
  });

  $effect(() => {
    void isDark.current;
    const pen = canvas?.getContext('2d');
    if (!canvas || !pen || width === 0) return;
    [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
    pen.scale(devicePixelRatio, devicePixelRatio);
    // A canvas cannot read CSS variables, so the theme's colours come from its computed style.
    const { color: plain, caretColor: accent } = getComputedStyle(canvas);
    const size = count > 5000 ? 2 : 3;
    for (let point = 0; point < count; point++) {
      const [x, y] = pixelOf(point);
      pen.fillStyle = lassoed.has(point) ? accent : plain;
      pen.beginPath();
      pen.arc(x, y, lassoed.has(point) ? size + 1 : size, 0, 2 * Math.PI);
      pen.fill();
    }
  });

  function onpointerup({ offsetX, offsetY }: PointerEvent): void {
    const drawn = lasso;
    lasso = [];
    if (drawn.length === 0) return;
    const isClick = drawn.every(([x, y]) => Math.hypot(x - offsetX, y - offsetY) < CLICK_REACH);
    if (isClick) onpick(nearestPoint([offsetX, offsetY], count, pixelOf, CLICK_REACH));
    else onlasso(Array.from({ length: count }, (_, point) => point).filter((point) => isInside(pixelOf(point), drawn)));
  }

  function onwheel({ offsetX, offsetY, deltaY }: WheelEvent): void {
    const zoom = Math.min(MOST_ZOOM, Math.max(1, camera.zoom * 2 ** (-deltaY / 400)));
    // The place under the pointer stays there.
    const shifted = (pointer: number, shift: number): number =>
      zoom === 1 ? 0 : pointer - ((pointer - shift) * zoom) / camera.zoom;
    camera = { zoom, x: shifted(offsetX - width / 2, camera.x), y: shifted(offsetY - height / 2, camera.y) };
  }
</script>

<div bind:clientWidth={width} bind:clientHeight={height} role="img" aria-label="Map of {count} points">
  <canvas
    bind:this={canvas}
    onpointerdown={(event) => {
      event.currentTarget.setPointerCapture(event.pointerId);
      lasso = [[event.offsetX, event.offsetY]];
    }}
    onpointermove={({ offsetX, offsetY }) => lasso.length > 0 && (lasso = [...lasso, [offsetX, offsetY]])}
    {onpointerup}
    {onwheel}
  ></canvas>
  <svg>
    {#if picked !== undefined}
      {const [x, y] = $derived(pixelOf(picked))}
      {#each neighbours as point (point)}
        {const [cx, cy] = $derived(pixelOf(point))}
        <line x1={x} y1={y} x2={cx} y2={cy} /><circle class="neighbour" {cx} {cy} r="5" />
      {/each}
      <circle class="picked" cx={x} cy={y} r="7" />
    {/if}
    <polygon points={lasso.join(' ')} />
  </svg>
</div>

<style>
  div {
    position: relative;
    flex: 1;
    min-height: 0;
    overflow: hidden;
  }
  canvas,
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  canvas {
    color: var(--control);
    caret-color: var(--accent);
    cursor: crosshair;
  }
  svg {
    pointer-events: none;
  }
  line,
  circle {
    stroke: var(--warn);
  }
  .neighbour {
    fill: none;
    stroke-width: 2;
  }
  .picked {
    fill: var(--warn);
    stroke: var(--bg);
    stroke-width: 2;
  }
  polygon {
    fill: var(--accent);
    fill-opacity: 0.12;
    stroke: var(--accent);
    stroke-dasharray: 4 3;
  }
</style>
