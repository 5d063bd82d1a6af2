<!-- @component An image's boxes on its photo, or on a neutral frame. It fits the space that it is given. -->
<script lang="ts">
  import type { Boxes } from '../../../core/tools/browsing/image-cards.ts';
  import { boxCountOf, coloursOf, cornersOf, overlay, type BoxFocus } from './boxes.svelte.ts';
  import BoxLabels from './BoxLabels.svelte';
  import Photo from './Photo.svelte';

  interface Props {
    card: Boxes & { photo?: string };
    /** The rows to draw. By default, all. */
    rows?: number[];
    /** Draws no more than the first few, for a small tile. */
    most?: number;
    /** Rows from this one on are drawn as dropped, and those before it in one colour. */
    kept?: number;
    /** Only the rows from the first up to the second stand out. Other kept ones are hairlines. */
    bold?: [number, number];
    /** With this, boxes answer to the pointer, and the photo is shown at its full resolution. */
    focus?: BoxFocus;
    /** Class names, by id. */
    names?: readonly string[];
    /** Labels at most so many of the boxes that stand out. A hovered or selected box takes their place. */
    labels?: number;
    /** Shows only this row's box, and around it `padding` times its size. */
    crop?: { row: number; padding: number };
  }
  const { card, rows, most = Infinity, kept, bold, focus, names = [], labels = 0, crop }: Props = $props();

  let aspect = $state(4 / 3);

  const photo = $derived(card.photo);
  const boxes = $derived(
    (rows ?? Array.from({ length: Math.min(most, boxCountOf(card)) }, (_, row) => row))
      .filter((row) => row < boxCountOf(card))
      .map((row) => {
        const [x1, y1, x2, y2] = cornersOf(card, row);
        return { row, x1, y1, x2, y2, outline: `M${x1} ${y1}H${x2}V${y2}H${x1}Z`, ...coloursOf(card, row, kept) };
      }),
  );
  const isBold = ({ row }: { row: number }): boolean => !bold || (row >= bold[0] && row < bold[1]);
  const solid = $derived(boxes.filter(({ row }) => row < (kept ?? Infinity)));
  const dropped = $derived(boxes.filter(({ row }) => row >= (kept ?? Infinity)));
  const standing = $derived(boxes.filter(isBold));
  const lit = $derived(boxes.filter(({ row }) => row === focus?.hovered || row === focus?.selected));
  const labelled = $derived(
    (lit.length > 0 ? lit : standing.slice(0, labels))
      .map(({ row }) => row)
      .sort((a, b) => Number(b === focus?.hovered) - Number(a === focus?.hovered)),
  );
  const shown = $derived.by(() => {
    if (!crop) return { x: 0, y: 0, width: 1, height: 1 };
    const [x1, y1, x2, y2] = cornersOf(card, crop.row);
    const [padX, padY] = [(x2 - x1) * crop.padding, (y2 - y1) * crop.padding];
    const [x, y] = [Math.max(0, x1 - padX), Math.max(0, y1 - padY)];
    const extent = (from: number, to: number): number => Math.max(0.01, Math.min(1, to) - from);
    return { x, y, width: extent(x, x2 + padX), height: extent(y, y2 + padY) };
  });

  function smallestUnder({ currentTarget, clientX, clientY }: MouseEvent): number | undefined {
    const { left, top, width, height } = (currentTarget as Element).getBoundingClientRect();
    const [x, y] = [(clientX - left) / width, (clientY - top) / height];
    const area = ({ x1, y1, x2, y2 }: (typeof boxes)[number]): number => (x2 - x1) * (y2 - y1);
    const under = boxes.filter(({ x1, y1, x2, y2 }) => x >= x1 && x <= x2 && y >= y1 && y <= y2);
    return under.sort((a, b) => area(a) - area(b)).at(0)?.row;
  }

  function pathOf(some: typeof boxes): string {
    return some.map(({ outline }) => outline).join('');
  }
</script>

<div class="space">
  <div class="frame" style:--aspect={(aspect * shown.width) / shown.height}>
    <!-- The table of boxes is the keyboard's route to them. -->
    <div
      class="whole"
      role="presentation"
      style:inset="{(-shown.y / shown.height) * 100}% auto auto {(-shown.x / shown.width) * 100}%"
      style:width="{100 / shown.width}%"
      style:height="{100 / shown.height}%"
      onpointermove={focus && ((event) => (focus.hovered = smallestUnder(event)))}
      onpointerleave={focus && (() => (focus.hovered = undefined))}
      onclick={focus && ((event) => (focus.selected = smallestUnder(event)))}
    >
      {#if photo}<Photo {photo} sharp={focus !== undefined} onshape={(shape) => (aspect = shape)} />{/if}
      {#if !overlay.hidden && boxes.length > 0}
        <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
          <g class={{ faded: lit.length > 0 }}>
            <path class="casing" d={pathOf(standing)} />
            {#each solid.toReversed() as box (box.row)}
              <path class={{ faint: !isBold(box) }} data-box={box.row} d={box.outline} style:stroke={box.colour} />
            {/each}
            {#if dropped.length > 0}
              <path class="dropped" data-dropped={dropped.length} d={pathOf(dropped.filter(isBold))} />
            {/if}
          </g>
          {#each lit as { row, outline, colour } (row)}
            <path class="casing lit" d={outline} />
            <path class="lit" data-lit={row} d={outline} style:stroke={colour} />
          {/each}
        </svg>
        {#if labelled.length > 0}<BoxLabels {card} {names} {kept} rows={labelled} />{/if}
      {/if}
    </div>
  </div>
</div>

<style>
  .space {
    display: grid;
    flex: 1;
    place-content: center;
    min-height: 0;
    container-type: size;
  }
  .frame {
    position: relative;
    width: min(100cqw, 100cqh * var(--aspect));
    aspect-ratio: var(--aspect);
    overflow: hidden;
    background: var(--line);
  }
  .whole {
    position: absolute;
  }
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  path {
    --stroke: 2px;
    fill: none;
    stroke-width: var(--stroke);
    vector-effect: non-scaling-stroke;
  }
  .casing {
    stroke: var(--box-casing);
    stroke-width: calc(var(--stroke) + 2px);
  }
  .lit {
    --stroke: 4px;
  }
  .faded {
    opacity: 0.3;
  }
  .dropped {
    stroke: var(--box-5);
    stroke-dasharray: 5 3;
  }
  .faint {
    --stroke: 1px;
    opacity: 0.55;
  }
  @container (width < 240px) {
    path:not(.faint) {
      stroke-width: 1.5px;
    }
    path.casing {
      stroke-width: 2.5px;
    }
  }
</style>
