<!-- @component Recall against latency, as the build measured them. Choosing a setting searches with it. -->
<script lang="ts">
  import { formatCount, formatShare } from '../../../core/base/wording.ts';
  import { formatParameters } from '../../../core/compute/vectors/hits.ts';
  import type { Tuning } from '../../../core/data/indexes/tune.ts';

  /** `setting` is as `formatParameters` spells it, and empty for the saved one. */
  let { tuning, setting = $bindable() }: { tuning: Tuning; setting: string } = $props();

  const LEFT = 40;
  const RIGHT = 276;
  const TOP = 8;
  const BOTTOM = 112;
  const saved = $derived(formatParameters(tuning.parameters));
  const slowest = $derived(Math.max(0.001, ...tuning.curve.map(({ msPerQuery }) => msPerQuery)));
  const lowest = $derived(Math.min(tuning.target, ...tuning.curve.map(({ recall }) => recall)));
  /** A round share below every mark, so that none lies on the axis. */
  const floor = $derived(Math.max(0, Math.ceil(lowest * 20) - 1) / 20);
  const heightOf = (recall: number): number => BOTTOM - ((recall - floor) / (1 - floor)) * (BOTTOM - TOP);
  const points = $derived(
    tuning.curve.map((point) => ({
      ...point,
      name: formatParameters(point.parameters),
      x: LEFT + (point.msPerQuery / slowest) * (RIGHT - LEFT),
      y: heightOf(point.recall),
    })),
  );
  const inUse = $derived(points.some(({ name }) => name === setting) ? setting : saved);
</script>

<svg viewBox="0 0 288 132" role="img" aria-label="Recall against milliseconds a query">
  <path class="axis" d="M{LEFT} {TOP}V{BOTTOM}H{RIGHT}" />
  <path class="axis target" d="M{LEFT} {heightOf(tuning.target)}H{RIGHT}" />
  <text x={LEFT - 6} y={TOP + 4} text-anchor="end">100%</text>
  <text x={LEFT - 6} y={BOTTOM} text-anchor="end">{Math.round(floor * 100)}%</text>
  <text x={LEFT} y={BOTTOM + 16}>0</text>
  <text x={RIGHT} y={BOTTOM + 16} text-anchor="end">{slowest.toFixed(3)} ms a query</text>
  <polyline points={points.map(({ x, y }) => `${x},${y}`).join(' ')} />
  {#each points as { name, x, y } (name)}
    <circle class={{ used: name === inUse }} cx={x} cy={y} r={name === inUse ? 5 : 3} />
  {/each}
</svg>
<table>
  <thead class="muted">
    <tr><th>Search with</th><th class="number">Recall@{tuning.k}</th><th class="number">ms</th></tr>
  </thead>
  <tbody>
    {#each points as { name, recall, msPerQuery } (name)}
      <tr>
        <td>
          <label class="row">
            <input
              type="radio"
              name="setting"
              checked={name === inUse}
              onchange={() => (setting = name === saved ? '' : name)}
            />
            <span>
              {name || 'defaults'}
              {#if name === saved}<span class="muted">saved</span>{/if}
            </span>
          </label>
        </td>
        <td class="number">{formatShare(recall)}</td>
        <td class="number">{msPerQuery.toFixed(3)}</td>
      </tr>
    {/each}
  </tbody>
</table>
<p class="muted small">
  Measured by the build on {formatCount(tuning.queries)} queries in one batch. The dashed line is the target, {formatShare(
    tuning.target,
  )}.
</p>

<style>
  svg {
    max-width: 360px;
  }
  text {
    fill: var(--muted);
    font: var(--font-badge);
  }
  .axis {
    fill: none;
    stroke: var(--control);
  }
  .target {
    stroke-dasharray: 3 3;
  }
  polyline,
  circle {
    fill: none;
    stroke: var(--accent);
    stroke-width: 1.5;
  }
  circle {
    fill: var(--panel);
  }
  .used {
    fill: var(--accent);
  }
  label input[type='radio'] {
    height: auto;
    margin: 0;
  }
</style>
