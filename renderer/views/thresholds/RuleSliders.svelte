<script lang="ts">
  import { DEFAULT_RULE, type BoxRule, type ThresholdRule } from '../../../core/data/images/variants.ts';
  import { USUAL_BOX_COUNT } from '../../../core/data/plans/usual-limits.ts';
  import Slider from '../../shared/Slider.svelte';
  import Switch from '../../shared/Switch.svelte';

  interface Props {
    rule: BoxRule;
    /** The most that an image of the sample has. */
    mostBoxes: number;
    hasConfidences: boolean;
  }
  let { rule = $bindable(), mostBoxes, hasConfidences }: Props = $props();

  const TITLES = { threshold: 'Threshold', fixed: 'Fixed count', all: 'All boxes' } as const;
  const MOST_TYPED_BOXES = 1000;

  const choices = $derived(Object.values(TITLES).slice(hasConfidences ? 0 : 1));
  const range = $derived({ max: Math.max(mostBoxes, DEFAULT_RULE.maxBb), typedMax: MOST_TYPED_BOXES });

  function choose(title: string): void {
    if (title === TITLES.fixed) rule = { mode: 'fixed', numBb: Math.min(USUAL_BOX_COUNT, mostBoxes) };
    else rule = title === TITLES.all ? { mode: 'all' } : DEFAULT_RULE;
  }

  /** Raising the minimum past the maximum raises that too, and the reverse. */
  function change(from: ThresholdRule, to: Partial<ThresholdRule>): void {
    const [minBb, maxBb] = [Math.min(from.minBb, to.maxBb ?? Infinity), Math.max(from.maxBb, to.minBb ?? 0)];
    rule = { ...from, minBb, maxBb, ...to };
  }
</script>

<div class="stack">
  <div class="row small"><Switch label="Keep" {choices} bind:value={() => TITLES[rule.mode], choose} /></div>
  {#if rule.mode === 'threshold'}
    {const now = $derived(rule)}
    <Slider label="Confidence" max={1} step={0.01} bind:value={() => now.confTh, (confTh) => change(now, { confTh })} />
    <Slider label="Minimum" {...range} bind:value={() => now.minBb, (minBb) => change(now, { minBb })} />
    <Slider label="Maximum" min={1} {...range} bind:value={() => now.maxBb, (maxBb) => change(now, { maxBb })} />
  {:else if rule.mode === 'fixed'}
    {const count = $derived(rule.numBb)}
    <Slider label="Boxes" min={1} {...range} bind:value={() => count, (numBb) => (rule = { mode: 'fixed', numBb })} />
  {/if}
  {#if !hasConfidences}<p class="muted small">These boxes have no confidences, so no threshold applies.</p>{/if}
</div>

<style>
  .stack {
    --slider-label-width: 68px;
    gap: 4px;
  }
</style>
