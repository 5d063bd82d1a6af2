<!-- @component A slider over one field's scores, with the samples just below and just above the cut. -->
<script lang="ts">
  import { untrack, type Snippet } from 'svelte';
  import { counted, formatCount, formatShare } from '../../../core/base/wording.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Slider from '../../shared/Slider.svelte';
  import { query } from '../../state/bridge.ts';
  import SampleGrid from '../samples/SampleGrid.svelte';
  import type { Cleaning } from './cleaning.svelte.ts';
  import { Dragged } from './dragged.svelte.ts';
  import PaneHead from './PaneHead.svelte';

  const { cleaning, field, children: menu }: { cleaning: Cleaning; field: string; children: Snippet } = $props();

  const AT_THE_CUT = 24;

  const { path, scope } = $derived(cleaning);
  // As text, so that a move of the cut, which changes the list of rules, does not count the scores again.
  const before = $derived(JSON.stringify(cleaning.rulesBefore('score')));
  const asked = $derived({ path, field, rules: JSON.parse(before) as string[] });
  const spread = new Loader((signal) => (void scope.revision, query('lookup score spread', asked, signal)));

  const stored = $derived(cleaning.value('score'));
  const value = $derived(
    stored?.field === field ? stored : { field, cut: spread.value?.suggested ?? 0, keepsUnscored: true },
  );
  const isOn = $derived(cleaning.isOn('score') && stored?.field === field);
  const cut = new Dragged(
    () => value.cut,
    (moved) => cleaning.set('score', { ...value, cut: moved }),
  );
  const atCut = new Loader(
    (signal) => spread.value && query('lookup at cut', { ...asked, cut: cut.value, limit: AT_THE_CUT }, signal),
  );

  // So that the account's switch has a cut to apply.
  $effect(() => {
    if (spread.value) untrack(() => cleaning.suggest('score', value));
  });
</script>

{#snippet side(title: string, ids: string[])}
  <section aria-label={title}>
    <h3 class={{ kept: title === 'Just kept' }}>{title === 'Just kept' ? '✓' : '✕'} {title}</h3>
    <SampleGrid {path} {field} label={title} size={150} set={{ ids, keepOrder: true }} bind:selected={scope.selected}>
      {#snippet empty()}<Empty message="None." />{/snippet}
    </SampleGrid>
  </section>
{/snippet}

<Async loader={spread}>
  {#snippet children({ low, high, step, bars, scored, unscored })}
    {const below = $derived(atCut.value?.below ?? 0)}
    {const tallest = $derived(Math.max(1, ...bars))}
    {const share = $derived(Math.max(0, Math.min(1, (cut.value - low) / (high - low))))}
    <PaneHead
      title="{counted(below, 'sample')} under {cut.value}"
      hint="{formatShare(below / (scored || 1))} of {formatCount(scored)} scored. {isOn
        ? 'They are removed.'
        : 'Move the cut, or tick the rule, to remove them.'}"
    >
      {#if unscored > 0}
        <label class="row small">
          <input
            type="checkbox"
            checked={value.keepsUnscored}
            onchange={() => cleaning.set('score', { ...value, keepsUnscored: !value.keepsUnscored })}
          />
          Keep {formatCount(unscored)} unscored
        </label>
      {/if}
      {@render menu()}
    </PaneHead>
    <div class="control">
      <svg viewBox="0 0 {bars.length} 1" preserveAspectRatio="none" role="img" aria-label="Scores from {low} to {high}">
        {#each bars as count, place (place)}
          {const height = $derived(count && Math.max(0.04, count / tallest))}
          <rect
            class={{ kept: place + 1 > share * bars.length }}
            x={place + 0.08}
            y={1 - height}
            width="0.84"
            {height}
          />
        {/each}
        <line x1={share * bars.length} x2={share * bars.length} y1="0" y2="1" />
      </svg>
      <Slider label="Cut" min={low} max={high} {step} bind:value={cut.value} />
    </div>
    <Async loader={atCut}>
      {#snippet children({ removed, kept })}
        <div class="sides">{@render side('Just removed', removed)}{@render side('Just kept', kept)}</div>
      {/snippet}
    </Async>
  {/snippet}
</Async>

<style>
  input {
    margin: 0;
  }
  .control {
    --slider-label-width: 24px;
    padding: 0 16px 8px;
  }
  /* Over the slider's track, between its label and its typed field. */
  svg {
    display: block;
    width: calc(100% - 112px);
    height: clamp(28px, 7vh, 64px);
    margin-left: 40px;
  }
  .control :global([type='range']) {
    accent-color: var(--muted);
  }
  rect {
    fill: var(--control);
  }
  rect.kept {
    fill: var(--accent);
  }
  line {
    stroke: var(--text);
    vector-effect: non-scaling-stroke;
  }
  .sides {
    display: grid;
    flex: 1;
    grid-template: minmax(0, 1fr) / repeat(2, minmax(0, 1fr));
    min-height: 0;
    border-top: 1px solid var(--line);
  }
  section {
    display: flex;
    flex-direction: column;
    padding-left: 12px;
  }
  section + section {
    border-left: 1px solid var(--line);
  }
  h3 {
    padding: 8px 4px 0;
    color: var(--danger);
  }
  h3.kept {
    color: var(--ok);
  }
</style>
