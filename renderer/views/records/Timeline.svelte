<!-- @component A bar for each hour, day or file, with gaps marked. A click, or the list beside it, picks one. -->
<script lang="ts">
  import { counted, formatBytes, someOf } from '../../../core/base/wording.ts';
  import type { Timeline } from '../../../core/tools/browsing/example-timeline.ts';

  let { timeline, chosen = $bindable() }: { timeline: Timeline; chosen: string } = $props();

  const { unit, slots } = $derived(timeline);
  const gaps = $derived(slots.filter(({ files }) => files.length === 0).map(({ label }) => label));
  const largest = $derived(slots.reduce((most, { bytes }) => Math.max(most, bytes), 1));
  /** At least 24 columns, so that a few bars are not stretched. Over 200, the gaps between bars go. */
  const columns = $derived(Math.max(slots.length, 24));
  const barWidth = $derived(columns > 200 ? 1 : 0.86);

  function onclick(event: MouseEvent & { currentTarget: SVGElement }): void {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const slot = slots.at(Math.floor(((event.clientX - left) / width) * columns));
    chosen = slot?.files.length && slot.label !== chosen ? slot.label : '';
  }
</script>

<section class="stack" aria-label="Timeline">
  <div class="row">
    <h3>Size of each {unit}</h3>
    <span class={['grow small clip', gaps.length > 0 ? 'gaps' : 'muted']} title={someOf(gaps, 50)}>
      {gaps.length > 0 ? `⚠ ${counted(gaps.length, unit)} missing: ${someOf(gaps, 3)}` : 'No gaps'}
    </span>
    <select aria-label="Part shown" bind:value={chosen}>
      <option value="">All {counted(slots.length - gaps.length, unit)}</option>
      {#each slots as { label, files } (label)}{#if files.length > 0}<option>{label}</option>{/if}{/each}
    </select>
  </div>
  <!-- svelte-ignore a11y_click_events_have_key_events, a11y_no_noninteractive_element_interactions (the list does the same) -->
  <svg viewBox="0 0 {columns} 1" preserveAspectRatio="none" role="img" aria-label="Size of each {unit}" {onclick}>
    {#each slots as { label, files, bytes }, index (label)}
      {const height = $derived(files.length > 0 ? Math.max(0.04, bytes / largest) : 1)}
      <rect
        class={{ gap: files.length === 0, dimmed: chosen && chosen !== label }}
        x={index}
        y={1 - height}
        width={barWidth}
        {height}
      >
        <title>
          {label}: {files.length > 0 ? `${formatBytes(bytes)} in ${counted(files.length, 'file')}` : 'missing'}
        </title>
      </rect>
    {/each}
  </svg>
  {#if unit !== 'file'}
    <div class="row small muted ends" style:width="{(slots.length / columns) * 100}%">
      <span>{slots[0].label}</span><span>{slots.at(-1)?.label}</span>
    </div>
  {/if}
</section>

<style>
  section {
    flex: none;
    gap: 4px;
    padding: 8px 16px;
    border-bottom: 1px solid var(--line);
  }
  select {
    max-width: 240px;
  }
  svg {
    width: 100%;
    height: 40px;
    overflow: visible;
    cursor: pointer;
  }
  rect {
    fill: var(--accent);
  }
  .dimmed {
    fill: var(--control);
  }
  .gap {
    fill: none;
    stroke: var(--warn);
    stroke-dasharray: 3 2;
    vector-effect: non-scaling-stroke;
  }
  .gaps {
    color: var(--warn);
  }
  .ends {
    justify-content: space-between;
    min-width: max-content;
  }
</style>
