<!-- @component A picture from bytes, scaled down to `size` pixels so that a grid of them stays small in memory. -->
<script lang="ts">
  import { whileWaiting } from '../../state/bridge.ts';

  const { bytes, size }: { bytes: Uint8Array; size: number } = $props();

  let canvas = $state<HTMLCanvasElement>();
  let isBroken = $state(false);

  $effect(() => {
    let isCurrent = true;
    const [target, longest] = [canvas, size * devicePixelRatio];
    const draw = (bitmap: ImageBitmap): void => {
      if (isCurrent && target) {
        const scale = Math.min(1, longest / Math.max(bitmap.width, bitmap.height));
        [target.width, target.height] = [bitmap.width, bitmap.height].map((side) => Math.ceil(side * scale));
        target.getContext('2d')?.drawImage(bitmap, 0, 0, target.width, target.height);
        isBroken = false;
      }
      bitmap.close();
    };
    whileWaiting(createImageBitmap(new Blob([bytes as Uint8Array<ArrayBuffer>]))).then(
      draw,
      () => (isBroken = isCurrent),
    );
    return () => void (isCurrent = false);
  });
</script>

<div role="img" aria-label={isBroken ? 'Damaged photo' : 'Embedded photo'}>
  <canvas bind:this={canvas} width="0" height="0" hidden={isBroken}></canvas>
  {#if isBroken}<span class="small muted">Damaged photo</span>{/if}
</div>

<style>
  div {
    display: grid;
    aspect-ratio: 4 / 3;
    overflow: hidden;
    grid-template: 100% / 100%;
    place-items: center;
    border-radius: var(--radius);
    background: var(--panel);
  }
  canvas {
    width: 100%;
    height: 100%;
    object-fit: contain;
  }
</style>
