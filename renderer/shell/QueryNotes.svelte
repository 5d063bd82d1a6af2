<!-- @component Below the page: the progress of a slow query, and what the page's queries warn of. -->
<script lang="ts">
  import { queryNotes } from '../state/query-notes.svelte.ts';
  import { plain } from '../state/wording.ts';

  const { progress, warnings } = $derived(queryNotes);
</script>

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
{#if warnings.length > 0}
  <section class="row" aria-label="Warnings">
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <div class="stack grow small warnings" role="status" tabindex="0">
      {#each warnings as warning (warning)}<p><span aria-hidden="true">⚠</span>{plain(warning)}</p>{/each}
    </div>
    <button class="quiet" onclick={() => queryNotes.dismiss()}>Dismiss</button>
  </section>
{/if}

<style>
  section {
    flex: none;
    min-height: 33px;
    padding: 0 16px;
    border-top: 1px solid var(--line);
    background: var(--panel);
  }
  .warnings {
    gap: 4px;
    max-height: 96px;
    padding: 8px 0;
    overflow: auto;
    color: var(--warn);
    overflow-wrap: anywhere;
  }
  p {
    display: flex;
    gap: 8px;
  }
  progress {
    flex: none;
    width: 120px;
  }
</style>
