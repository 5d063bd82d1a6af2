<!-- @component What ssh asks, in its own words: a password, a one-time code, or whether to trust a new host. -->
<script lang="ts">
  import Dialog from '../shared/Dialog.svelte';
  import { call } from '../state/bridge.ts';
  import { link } from '../state/link.svelte.ts';

  const { text, isSecret }: { text: string; isSecret: boolean } = $props();

  const id = $props.id();
  const isYesOrNo = $derived(!isSecret && text.includes('(yes/no'));
  let typed = $state('');

  const cancel = (): Promise<void> => call('link.answer', {});

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const answer = isYesOrNo ? 'yes' : typed;
    // After a wrong password, the same question comes again.
    typed = '';
    await call('link.answer', { text: answer });
  }
</script>

<Dialog label="Log in to {link.host}" width={isYesOrNo ? 640 : 440} holdsInput onclose={cancel}>
  <h2>Log in to {link.host}</h2>
  <form class="stack" {onsubmit}>
    {#if isYesOrNo}
      <pre>{text.trim()}</pre>
    {:else}
      <label for={id}>{text.trim()}</label>
      <input {id} type={isSecret ? 'password' : 'text'} autocomplete="off" spellcheck="false" bind:value={typed} />
    {/if}
    <div class="row">
      <button type="button" onclick={cancel}>Cancel</button>
      <button class="primary">{isYesOrNo ? 'Yes, connect' : 'Continue'}</button>
    </div>
  </form>
</Dialog>

<style>
  label {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
  .row {
    justify-content: end;
    margin-top: 8px;
  }
</style>
