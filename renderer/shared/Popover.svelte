<!-- @component A button that opens a small panel of settings. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  const { label, quiet = false, children }: { label: string; quiet?: boolean; children: Snippet } = $props();

  const id = $props.id();
</script>

<button type="button" class={{ quiet }} aria-label={label} popovertarget={id}>{label} ▾</button>
<!-- svelte-ignore a11y_no_noninteractive_element_interactions (Escape closes it, and must not clear the selection too) -->
<div
  {id}
  role="group"
  aria-label={label}
  popover
  onkeydown={(event) => event.key === 'Escape' && event.stopPropagation()}
>
  <div class="stack">{@render children()}</div>
</div>

<style>
  [popover] {
    min-width: 240px;
    max-width: 360px;
    max-height: 60vh;
    margin: 4px 0;
    padding: 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius-floating);
    background: var(--raised);
    color: var(--text);
    box-shadow: var(--shadow);
    inset: auto;
    position-area: bottom span-left;
    position-try-fallbacks: flip-inline;
  }
</style>
