<!-- @component The figures of a form's forecast, with the first one large. -->
<script lang="ts">
  import Facts from '../shared/Facts.svelte';
  import Loading from '../shared/Loading.svelte';
  import type { Form } from './form.svelte.ts';

  /** `facts` take the place of the forecast's. */
  const { form, facts }: { form: Form; facts?: [string, string][] } = $props();

  const [first, ...others] = $derived(facts ?? form.review.outlook?.forecast?.facts ?? []);
</script>

{#if first}
  <div>
    <h2 class="muted small">{first[0]}</h2>
    <p class="first">{first[1]}</p>
  </div>
  {#if others.length > 0}<Facts facts={others} />{/if}
{:else if form.review.isForecasting}
  <Loading />
{:else}
  <p class="muted small">The figures appear here when nothing is missing or wrong.</p>
{/if}

<style>
  .first {
    font: var(--font-title);
  }
</style>
