<!-- @component What failed, where, and what to do next. Its children are the actions. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ErrorData } from '../../core/base/errors.ts';
  import CopyButton from './CopyButton.svelte';

  interface Props {
    error: ErrorData;
    /** The operation that failed, whose form names the fields. */
    operation?: string;
    children?: Snippet;
  }
  const { error, children }: Props = $props();
</script>

<div class="stack note" role="alert">
  <p><strong>✕ Error</strong> <span data-message>{error.message}</span></p>
  {#if error.hint}<p class="muted">{error.hint}</p>{/if}
  <div class="row">
    {@render children?.()}
    <CopyButton label="Copy details" text={[`${error.code}: ${error.message}`, error.stack].join('\n')} />
  </div>
</div>

<style>
  .note {
    padding: 12px;
    border-left: 2px solid var(--danger);
    background: var(--panel);
    overflow-wrap: anywhere;
  }
  strong {
    margin-right: 4px;
    color: var(--danger);
  }
  .row {
    flex-wrap: wrap;
  }
  .row > :global(.quiet:first-child) {
    margin-left: -8px;
  }
</style>
