<!-- @component The whole window, until the link to the server has opened once. -->
<script lang="ts">
  import CopyButton from '../shared/CopyButton.svelte';
  import { call } from '../state/bridge.ts';
  import { layers } from '../state/layout.svelte.ts';
  import { link } from '../state/link.svelte.ts';
  import { isBrowser } from '../state/system.ts';

  const { state: condition, message, hint } = $derived(link.status);
</script>

<main>
  {#if condition === 'failed'}
    <section class="stack" role="alert">
      <h1>Could not connect to {link.host}</h1>
      <p data-message={message}>{message}</p>
      {#if hint}<p class="muted">{hint}</p>{/if}
      <div class="row">
        <button class="primary" onclick={() => call('link.retry', {})}>Retry</button>
        {#if !isBrowser}<button onclick={() => (layers.connect = true)}>Change host or command…</button>{/if}
        <CopyButton label="Copy details" text={[message, hint].filter(Boolean).join('\n')} />
      </div>
    </section>
  {:else}
    <section class="stack waiting" role="status">
      <h1>Connecting to {link.host}…</h1>
      <progress aria-label="Connecting"></progress>
      <p class="muted clip" title={message}>{message}</p>
    </section>
  {/if}
</main>

<style>
  main {
    display: flex;
    height: 100vh;
    padding: 24px;
    overflow: auto;
  }
  section {
    width: min(100%, 560px);
    margin: auto;
    overflow-wrap: anywhere;
  }
  [role='alert'] p {
    white-space: pre-wrap;
  }
  .row {
    margin-top: 8px;
  }
  /* Nothing shows for a link that opens at once. */
  .waiting {
    align-items: center;
    animation: appear 500ms step-end;
  }
  .waiting p {
    max-width: 100%;
    height: 20px;
  }
  progress {
    width: 240px;
  }
  @keyframes appear {
    from {
      visibility: hidden;
    }
  }
</style>
