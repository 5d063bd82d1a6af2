<!-- @component Says that the link to the server is down or busy, over a page that stays as it is. -->
<script lang="ts">
  import { call } from '../state/bridge.ts';
  import { link } from '../state/link.svelte.ts';

  /** Most breaks mend before anyone need know. */
  const SHOW_AFTER_MS = 800;
  /** By now it is no hiccup, and the cause may help. */
  const EXPLAIN_AFTER_MS = 15_000;

  const { state: condition, message, hint } = $derived(link.status);
  const isDown = $derived(condition !== 'open');
  let downForMs = $state(0);

  $effect(() => {
    if (!isDown) return void (downForMs = 0);
    const timers = [SHOW_AFTER_MS, EXPLAIN_AFTER_MS].map((ms) => setTimeout(() => (downForMs = ms), ms));
    return () => timers.forEach(clearTimeout);
  });
</script>

<div aria-live="polite">
  {#if condition === 'failed'}
    <div class="row bar failed">
      <p class="grow"><strong>Not connected to {link.host}.</strong> {message} <span class="muted">{hint}</span></p>
      <button onclick={() => call('link.retry', {})}>Retry</button>
    </div>
  {:else if isDown && downForMs > 0}
    <p class="bar">
      <strong>Reconnecting to {link.host}…</strong>
      <span class="muted">Jobs go on there, and what you do here is sent when the link is back.</span>
      {#if downForMs >= EXPLAIN_AFTER_MS && message}<br />{message} <span class="muted">{hint}</span>{/if}
    </p>
  {:else if link.downloads > 0}
    <p class="row bar busy"><progress aria-label="Downloading"></progress>Downloading from {link.host}…</p>
  {/if}
</div>

<style>
  .bar {
    padding: 6px 16px;
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, var(--warn) 10%, var(--bg));
    overflow-wrap: anywhere;
  }
  .busy {
    background: var(--panel);
  }
  .failed {
    background: color-mix(in srgb, var(--danger) 8%, var(--bg));
  }
  strong {
    font-weight: 600;
  }
</style>
