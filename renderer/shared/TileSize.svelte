<!-- @component The size of tiles, which is the same in every grid of photos. + and - step it too. -->
<script lang="ts" module>
  import { saveSetting, setting } from '../state/settings.ts';

  const SIZES = [72, 96, 136, 168, 224, 320, 440];
  const USUAL_STEP = 3;
  let chosen = $state<number>();

  const stepNow = (): number => chosen ?? setting<number>('tile-size') ?? USUAL_STEP;

  function choose(step: number): void {
    saveSetting('tile-size', (chosen = Math.max(0, Math.min(SIZES.length - 1, step))));
  }

  /** The narrowest that a tile may be, in pixels. */
  export function tileSize(): number {
    return SIZES[stepNow()] ?? SIZES[USUAL_STEP];
  }

  export const TILE_COMMANDS = [
    { id: 'larger-tiles', title: 'Larger tiles', shortcut: '+', run: () => choose(stepNow() + 1) },
    { id: 'smaller-tiles', title: 'Smaller tiles', shortcut: '-', run: () => choose(stepNow() - 1) },
  ];
</script>

<input type="range" aria-label="Tile size" title="Tile size" max={SIZES.length - 1} bind:value={stepNow, choose} />

<style>
  input[type='range'] {
    flex: none;
    width: 72px;
    height: 24px;
    padding: 0;
    border: 0;
    background: none;
  }
</style>
