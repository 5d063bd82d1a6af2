<script lang="ts">
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import SamplePhoto from './SamplePhoto.svelte';

  const { sample }: { sample: SampleCard } = $props();

  const LONGEST_VALUE = 300;

  function shown(value: unknown): string {
    const text = value === null ? '–' : typeof value === 'string' ? value : JSON.stringify(value);
    return text.length > LONGEST_VALUE ? `${text.slice(0, LONGEST_VALUE)}…` : text;
  }

  const facts = $derived(
    [
      ...Object.entries({ Photos: sample.photos.join('\n'), Tags: sample.tags.join(', ') }).filter(([, text]) => text),
      ...Object.entries(sample.fields),
    ].map(([name, value]) => [name, shown(value)] as const),
  );
</script>

<h2>{sample.id}</h2>
<SamplePhoto {sample} size={384} />
{#if sample.texts.length > 0}
  <Section title="Texts">
    {#each sample.texts as text, index (index)}
      <p>
        {#if sample.roles}<strong>{sample.roles[index]}:</strong>{/if}
        {text.trim() ? text : '–'}
      </p>
    {/each}
  </Section>
{/if}
<Section title="Fields"><Facts {facts} /></Section>

<style>
  h2,
  p {
    overflow-wrap: anywhere;
    white-space: pre-line;
  }
</style>
