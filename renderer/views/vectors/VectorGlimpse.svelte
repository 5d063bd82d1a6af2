<!-- @component The first values of a vector, as bars above and below zero. -->
<script lang="ts">
  const { values, width = 96, height = 20 }: { values: Float32Array; width?: number; height?: number } = $props();

  const finite = $derived(Array.from(values, (value) => (Number.isFinite(value) ? value : 0)));
  const largest = $derived(Math.max(...finite.map(Math.abs)) || 1);
  const bars = $derived(finite.map((value, place) => `M${place + 0.5} 0V${(-value / largest).toFixed(2)}`).join(''));
</script>

<svg {width} {height} viewBox="0 -1 {values.length} 2" preserveAspectRatio="none" aria-hidden="true">
  <path class="zero" d="M0 0H{values.length}" />
  <path d={bars} />
</svg>

<style>
  svg {
    flex: none;
    max-width: 100%;
  }
  path {
    stroke: var(--accent);
    stroke-width: 0.7;
  }
  .zero {
    stroke: var(--line);
    stroke-width: 1;
    vector-effect: non-scaling-stroke;
  }
</style>
