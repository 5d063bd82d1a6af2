<!-- @component The card that the export would write, as the form is filled in. -->
<script lang="ts">
  import type { Form } from '../../forms/form.svelte.ts';
  import CopyButton from '../../shared/CopyButton.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Loading from '../../shared/Loading.svelte';
  import Card from './Card.svelte';

  const { form }: { form: Form } = $props();

  const card = $derived(form.review.outlook?.forecast?.package?.card);
</script>

{#if card}
  <div class="row">
    <span class="grow clip muted small" title="README.md">Its card</span>
    <CopyButton label="Copy Markdown" text={card} />
  </div>
  <Card markdown={card} />
{:else if form.input.paths && form.problems.length === 0}
  <Loading />
{:else}
  <Empty message="The package's card appears here once the form is filled in." />
{/if}
