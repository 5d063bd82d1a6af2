<!-- @component Labelled boxes over an upright photo. A label keeps its colour everywhere. -->
<script lang="ts">
  import { uprightCorners, type PhotoShape } from '../../../core/tools/browsing/photo-shape.ts';
  import type { SampleBox } from '../../../core/tools/browsing/sample-pages.ts';
  import { labelColours } from './boxes.svelte.ts';

  interface Props {
    boxes: readonly SampleBox[];
    shape: PhotoShape;
    labelled: boolean;
    /** Boxes of other labels fade. */
    lit?: string;
  }
  const { boxes, shape, labelled, lit }: Props = $props();

  const percent = (share: number): string => `${Math.max(0, share) * 100}%`;
</script>

{#each boxes as box, index (index)}
  {const [x1, y1, x2, y2] = $derived(uprightCorners(box, shape))}
  {const { colour, ink } = $derived(labelColours(box.label))}
  <div
    class={{ labelled, faded: lit !== undefined && lit !== box.label }}
    data-box={box.label}
    aria-hidden="true"
    style:inset={[y1, 1 - x2, 1 - y2, x1].map(percent).join(' ')}
    style:border-color={colour}
  >
    {#if labelled && (lit ?? box.label) === box.label}
      <span class={{ inside: y1 < 0.04 }} style:background={colour} style:color={ink}>{box.label}</span>
    {/if}
  </div>
{/each}

<style>
  div {
    position: absolute;
    border: 1.5px solid;
    pointer-events: none;
  }
  .labelled {
    border-width: 2px;
    outline: 1px solid var(--box-casing);
  }
  .faded {
    opacity: 0.2;
  }
  span {
    position: absolute;
    bottom: 100%;
    left: -2px;
    z-index: 1;
    padding: 0 4px;
    font: var(--font-badge);
    white-space: nowrap;
  }
  .inside {
    top: 0;
    bottom: auto;
  }
</style>
