<!-- @component The panel of the image DB form: the explorer's figures for the rule as it is typed. -->
<script lang="ts">
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import { ruleOf } from '../../../core/data/images/variants.ts';
  import Figures from '../../forms/Figures.svelte';
  import type { Form } from '../../forms/form.svelte.ts';
  import Histogram from '../../shared/Histogram.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import Loading from '../../shared/Loading.svelte';
  import { query } from '../../state/bridge.ts';
  import { estimateFrom, factsOf } from './estimates.svelte.ts';

  const { form }: { form: Form } = $props();

  const sources = $derived((form.typed.sources ?? []) as string[]);
  const path = $derived(sources.length === 1 ? sources[0] : undefined);
  const sample = new Loader((signal) => (path ? query('lookup threshold sample', { path }, signal) : undefined));
  const count = $derived(form.review.outlook?.forecast?.count);
  const shown = $derived.by(() => {
    // The sample of an image DB may be of the features behind it, which have more boxes than a build from the DB gets.
    if (!sample.value || !count || !path?.startsWith(sample.value.origin.source)) return undefined;
    try {
      const rule = ruleOf(form.input);
      return { rule, estimate: estimateFrom(sample.value, count, rule) };
    } catch {
      // The field says what is wrong.
      return undefined;
    }
  });
</script>

{#if shown}
  {const { rule, estimate } = $derived(shown)}
  {const facts = $derived(factsOf(rule, estimate))}
  {const size = $derived(facts.at(form.input.compress ? -1 : -2)?.[1] ?? '')}
  <Figures {form} facts={[['Size', size], ...facts.slice(0, -2).filter(([, value]) => value !== '–')]} />
  <Histogram histogram={estimate.histogram} label="Boxes per image" unit="images" />
  {#if estimate.sampled}
    <p class="muted small">From the first {formatCount(estimate.sampled)} of {counted(count ?? 0, 'image')}.</p>
  {/if}
{:else if sample.loading}
  <Loading label="Reading the first images…" />
{:else}
  <Figures {form} facts={count ? [['Images', formatCount(count)]] : []} />
{/if}
