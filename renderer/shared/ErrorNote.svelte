<!-- @component What failed, where, and what to do next. Its children are the actions. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ErrorData } from '../../core/base/errors.ts';
  import { openFormHere } from '../state/open-form.ts';
  import { plainParts } from '../state/wording.ts';
  import CopyButton from './CopyButton.svelte';

  interface Props {
    error: ErrorData;
    /** The operation that failed, whose form names the fields. */
    operation?: string;
    children?: Snippet;
  }
  const { error, operation, children }: Props = $props();

  const { reason, where, hint, advised } = $derived(plainParts(error, operation));
</script>

<div class="stack note" role="alert">
  <div data-message={error.message}>
    <p><strong>✕ Error</strong> {reason}</p>
    {#if where}<p class="muted small" title={error.place.path}>{where}</p>{/if}
  </div>
  {#if hint}<p class="muted">{hint}</p>{/if}
  <div class="row">
    {@render children?.()}
    {#each advised.filter(({ name }) => name !== operation) as spec (spec.name)}
      <button type="button" onclick={() => openFormHere(spec)}>{spec.title}…</button>
    {/each}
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
