<!-- @component A sampled subgraph, drawn around its first node. Each mark shows its part. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { Subgraph } from '../../../core/tools/partitions/neighbourhood.ts';
  import { partColours, radialLayout, type Dot } from './layout.ts';

  const { subgraph, onpick }: { subgraph: Subgraph; onpick(dot: Dot): void } = $props();

  const RADIUS_X = 330;
  const RADIUS_Y = 200;
  const { dots, links } = $derived(radialLayout(subgraph));
  const cut = $derived(links.filter(([a, b]) => a.part !== b.part).length);
  const [mainType, otherType] = $derived(subgraph.nodes.map(({ type }) => type));
</script>

<svg
  viewBox="{-RADIUS_X - 20} {-RADIUS_Y - 20} {2 * RADIUS_X + 40} {2 * RADIUS_Y + 40}"
  role="group"
  aria-label="Neighbourhood"
>
  {#each links as [a, b], index (index)}
    <line
      class={{ cut: a.part !== b.part }}
      x1={a.x * RADIUS_X}
      y1={a.y * RADIUS_Y}
      x2={b.x * RADIUS_X}
      y2={b.y * RADIUS_Y}
    />
  {/each}
  {#each dots as dot (`${dot.type} ${dot.id}`)}
    {const { fill, ink } = $derived(partColours(dot.part))}
    {const half = $derived(dot.hop === 0 ? 15 : 11)}
    <g
      transform="translate({dot.x * RADIUS_X} {dot.y * RADIUS_Y})"
      role="button"
      tabindex={dot.hop <= 1 ? 0 : -1}
      aria-label="{dot.type} {dot.id}, part {dot.part}"
      onclick={() => onpick(dot)}
      onkeydown={({ key }) => key === 'Enter' && onpick(dot)}
    >
      <title>{dot.type} {dot.id}, part {dot.part}</title>
      <rect x={-half} y={-half} width={2 * half} height={2 * half} rx={dot.type === mainType ? half : 3} style:fill />
      <text style:fill={ink} aria-hidden="true">{dot.part}</text>
    </g>
  {/each}
</svg>
<p class="small muted" role="status">
  {counted(dots.length, 'node')} and {counted(links.length, 'link')}, of which {cut} cross parts (dashed).
  {#if otherType}Circles are {mainType}s and squares {otherType}s.{/if}
  Click a node to start from it.
</p>

<style>
  svg {
    flex: 1;
    min-height: 0;
    margin: 8px;
  }
  line {
    stroke: var(--control);
  }
  .cut {
    stroke: var(--warn);
    stroke-dasharray: 4 3;
  }
  g {
    cursor: pointer;
  }
  rect {
    stroke: var(--control);
  }
  text {
    font: var(--font-badge);
    font-weight: 600;
    text-anchor: middle;
    dominant-baseline: central;
  }
  p {
    padding: 8px 16px;
  }
</style>
