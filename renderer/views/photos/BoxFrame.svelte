<!-- @component A layer of a photo's shape, over a photo that fits the same space. Its children are placed in shares of it. -->
<script lang="ts" module>
  export function insetOf([x1, y1, x2, y2]: Iterable<number>): string {
    return [y1, 1 - x2, 1 - y2, x1].map((share) => `${Math.max(0, share) * 100}%`).join(' ');
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';

  const { aspect, children }: { aspect: number; children: Snippet } = $props();
</script>

<div class="space"><div class="frame" style:--aspect={aspect}>{@render children()}</div></div>

<style>
  .space {
    position: absolute;
    inset: 0;
    display: grid;
    place-content: center;
    container-type: size;
  }
  .frame {
    position: relative;
    width: min(100cqw, 100cqh * var(--aspect));
    aspect-ratio: var(--aspect);
    overflow: hidden;
  }
</style>
