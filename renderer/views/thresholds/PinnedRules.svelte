<!-- @component The pinned settings side by side, and beside the current one while there is room. -->
<script lang="ts">
  import type { BoxRule } from '../../../core/data/images/variants.ts';
  import CompareTable from '../../shared/CompareTable.svelte';
  import Section from '../../shared/Section.svelte';
  import { factsOf, type Estimate } from './estimates.svelte.ts';

  interface Setting {
    rule: BoxRule;
    estimate: Estimate;
  }
  interface Props {
    current: Setting;
    pinned: Setting[];
    onuse(rule: BoxRule): void;
    onunpin(index: number): void;
  }
  const { current, pinned, onuse, onunpin }: Props = $props();

  function columnOf({ rule, estimate }: Setting): [string, string][] {
    const boxes =
      rule.mode === 'threshold' ? `${rule.minBb} to ${rule.maxBb}` : rule.mode === 'all' ? 'all' : rule.numBb;
    return [
      ['Confidence', rule.mode === 'threshold' ? String(rule.confTh) : '–'],
      ['Boxes', String(boxes)],
      ...factsOf(rule, estimate),
    ];
  }
</script>

<Section title="Pinned settings">
  {#if pinned.length === 0}
    <p class="muted small">Pin two settings to compare them.</p>
  {:else}
    <CompareTable label="Pinned settings" columns={[...pinned, current].slice(0, 2).map(columnOf)}>
      {#snippet heading(index)}
        {const name = $derived('AB'[index])}
        {#if pinned[index]}
          <span class="row">
            <span class="grow">{name}</span>
            <button class="quiet" aria-label="Use {name}" onclick={() => onuse(pinned[index].rule)}>Use</button>
            <button class="quiet" aria-label="Unpin {name}" onclick={() => onunpin(index)}>✕</button>
          </span>
        {:else}
          <span class="row">Now</span>
        {/if}
      {/snippet}
    </CompareTable>
  {/if}
</Section>

<style>
  button.quiet {
    padding: 0 6px;
  }
  .row {
    gap: 0;
    height: 24px;
  }
</style>
