<!-- @component Asks before a form's job replaces its output. -->
<script lang="ts">
  import Dialog from '../shared/Dialog.svelte';
  import type { Form } from './form.svelte.ts';

  const { form }: { form: Form } = $props();
</script>

{#if form.blockedBy}
  <Dialog label="Replace the output?" onclose={() => form.dismiss()}>
    <h2>Replace the output?</h2>
    <p class="mono">{form.blockedBy}</p>
    <p>This already exists. It stays as it is until the new one is complete, and is then lost.</p>
    <div class="row">
      <button onclick={() => form.dismiss()}>Keep it</button>
      <button class="primary" onclick={() => form.submit({ force: true })}>Replace</button>
    </div>
  </Dialog>
{/if}

<style>
  div {
    justify-content: end;
  }
</style>
