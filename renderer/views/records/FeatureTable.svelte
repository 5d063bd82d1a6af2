<script lang="ts">
  import { formatBytes, formatCount, formatShare } from '../../../core/base/wording.ts';
  import type { ExampleStats } from '../../../core/tools/browsing/example-pages.ts';
  import { rounded } from '../../shared/rounded.ts';

  const { features, count }: Pick<ExampleStats, 'features' | 'count'> = $props();

  const MOST_ROWS = 2000;
  const MOST_VALUES = 3;

  function number(value: number | string | undefined, dtype: string): string {
    if (value === undefined || typeof value === 'string') return value ?? '–';
    if (dtype === 'bytes') return formatBytes(value);
    return rounded(value, 4);
  }

  function remark({ distinct, values, isPhoto, nonFinite }: ExampleStats['features'][number]): string {
    if (nonFinite > 0) return `⚠ ${formatCount(nonFinite)} NaN or infinite`;
    const common = distinct?.slice(0, MOST_VALUES).map(([value, times]) => `${value} (${formatShare(times / values)})`);
    return isPhoto ? 'photos' : (common?.join(', ') ?? '');
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
<div class="page" tabindex="0">
  <table aria-label="Features">
    <thead class="muted">
      <tr>
        <th>Feature</th><th>Type</th>
        {#each ['Length', 'Missing', 'Min', 'Max', 'Mean'] as title (title)}<th class="number">{title}</th>{/each}
        <th>Values</th>
      </tr>
    </thead>
    <tbody>
      {#each features.slice(0, MOST_ROWS) as feature (feature.name)}
        {const { name, dtype, minLength, maxLength, missing, min, max, mean } = $derived(feature)}
        <tr>
          <th scope="row" class="mono clip" title={name}>{name}</th>
          <td>{dtype}</td>
          <td class="number">{minLength === maxLength ? maxLength : `${minLength}–${maxLength}`}</td>
          <td class="number">{missing > 0 ? formatShare(missing / count) : '–'}</td>
          {#each [min, max, mean] as value, index (index)}<td class="number clip">{number(value, dtype)}</td>{/each}
          <td class="clip muted" title={remark(feature)}>{remark(feature)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
  {#if features.length > MOST_ROWS}<p class="muted">
      A scan lists the other {formatCount(features.length - MOST_ROWS)}.
    </p>{/if}
</div>

<style>
  .page {
    padding-top: 8px;
  }
  th,
  td {
    max-width: 160px;
    white-space: nowrap;
  }
  .number {
    max-width: 96px;
  }
  tr > :last-child {
    padding-left: 8px;
  }
</style>
