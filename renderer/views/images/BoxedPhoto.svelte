<!-- @component An image's boxes on its photo, or on a neutral frame. It fits the space that it is given. -->
<script lang="ts">
  import type { ImageCard } from '../../../core/browsing/image-cards.ts';
  import { photoUrl } from '../../state/bridge.ts';

  interface Props {
    card: ImageCard;
    /** The rows to draw. By default, all. */
    rows?: number[];
    /** Draws no more than the first few, for a small tile. */
    most?: number;
  }
  const { card, rows, most = Infinity }: Props = $props();

  const COLOURS = 7;
  let aspect = $state(4 / 3);
  let brokenPhoto = $state<string>();

  const boxes = $derived(
    (rows ?? Array.from({ length: Math.min(most, card.boxesNorm.length / 4) }, (_, row) => row)).map((row) => {
      const [x1, y1, x2, y2] = card.boxesNorm.subarray(row * 4, row * 4 + 4);
      return { row, outline: `M${x1} ${y1}H${x2}V${y2}H${x1}Z` };
    }),
  );

  function measure({ currentTarget }: Event): void {
    const { naturalWidth, naturalHeight } = currentTarget as HTMLImageElement;
    aspect = naturalWidth / naturalHeight;
  }
</script>

<div class="space">
  <div class="frame" style:--aspect={aspect}>
    {#if card.photo && card.photo !== brokenPhoto}
      <img
        src={photoUrl(card.photo)}
        alt=""
        draggable="false"
        onload={measure}
        onerror={() => (brokenPhoto = card.photo)}
      />
    {/if}
    <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
      {#each boxes.toReversed() as { row, outline } (row)}
        <path class="casing" d={outline} />
        <path data-box={row} d={outline} style:stroke="var(--box-{row % COLOURS})" />
      {/each}
    </svg>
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
    background: var(--line);
  }
  img,
  svg {
    position: absolute;
    width: 100%;
    height: 100%;
  }
  path {
    fill: none;
    stroke-width: 2px;
    vector-effect: non-scaling-stroke;
  }
  .casing {
    stroke: var(--box-casing);
    stroke-width: 4px;
  }
  @container (width < 240px) {
    path {
      stroke-width: 1.5px;
    }
    .casing {
      stroke-width: 2.5px;
    }
  }
</style>
