<!-- @component Says that the link to the server is down, over a page that stays as it is. -->
<script lang="ts">
  import { call } from '../state/bridge.ts';
  import { link } from '../state/link.svelte.ts';

  /** Most breaks mend before anyone need know. */
  const SHOW_AFTER_MS = 800;

  const { state: condition, message, hint } = $derived(link.status);
  const isDown = $derived(condition !== 'open');
  let hasLasted = $state(false);

  $effect(() => {
    if (!isDown) return void (hasLasted = false);
    const timer = setTimeout(() => (hasLasted = true), SHOW_AFTER_MS);
    return () => clearTimeout(timer);
  });
</script>

<div aria-live="polite">
  {#if condition === 'failed'}
    <div class="row bar failed">
      <p class="grow"><strong>Not connected to {link.host}.</strong> {message} <span class="muted">{hint}</span></p>
      <button onclick={() => call('link.retry', {})}>Retry</button>
    </div>
  {:else if isDown && hasLasted}
    <p class="bar">
      <strong>Reconnecting to {link.host}…</strong>
      <span class="muted">Jobs go on there, and what you do here is sent when the link is back.</span>
    </p>
  {/if}
</div>

<style>
  .bar {
    padding: 6px 16px;
    border-bottom: 1px solid var(--line);
    background: color-mix(in srgb, var(--warn) 10%, var(--bg));
    overflow-wrap: anywhere;
  }
  .failed {
    background: color-mix(in srgb, var(--danger) 8%, var(--bg));
  }
  strong {
    font-weight: 600;
  }
</style>
