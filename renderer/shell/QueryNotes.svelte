<!-- @component What the page's queries warn of, and the progress of a slow one. It lies below the page, so that nothing above it moves. -->
<script lang="ts">
  import { queryNotes } from '../state/query-notes.svelte.ts';

  const { progress, warnings } = $derived(queryNotes);
</script>

{#if warnings.length > 0}
  <section class="row" aria-label="Warnings">
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="stack grow small warnings" role="status" tabindex="0">
      {#each warnings as warning (warning)}<p>⚠ {warning}</p>{/each}
    </div>
    <button class="quiet" onclick={() => queryNotes.dismiss()}>Dismiss</button>
  </section>
{/if}
{#if progress}
  <section class="row" aria-label="Work under way">
    {#if progress.fraction === undefined}
      <progress aria-label="Progress"></progress>
    {:else}
      <progress aria-label="Progress" value={progress.fraction}></progress>
    {/if}
    <span class="clip grow muted small">{progress.text}</span>
  </section>
{/if}

<style>
  section {
    flex: none;
    padding: 6px 16px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  .warnings {
    gap: 4px;
    max-height: 96px;
    overflow: auto;
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  progress {
    flex: none;
    width: 120px;
  }
</style>
