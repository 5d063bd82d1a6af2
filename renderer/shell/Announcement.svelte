<script lang="ts">
  import { changes } from '../state/undo.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const { announcement } = $derived(workbench);

  async function undo(label: string): Promise<void> {
    await changes.undo();
    workbench.announce(`Undid ${label}`);
  }
</script>

<div aria-live="polite">
  {#if announcement}
    {const change = $derived(announcement.change)}
    <p class="row">
      <span>{announcement.message}</span>
      {#if change && change === changes.toUndo}<button class="quiet" onclick={() => undo(change.label)}>
          Undo
        </button>{/if}
    </p>
  {/if}
</div>

<style>
  p {
    position: fixed;
    z-index: 1;
    bottom: 80px;
    left: 50%;
    width: max-content;
    max-width: 80vw;
    padding: 8px 16px;
    border: 1px solid var(--line);
    border-radius: var(--radius-floating);
    background: var(--raised);
    box-shadow: var(--shadow);
    overflow-wrap: anywhere;
    pointer-events: none;
    translate: -50%;
  }
  button {
    font-weight: 600;
    pointer-events: auto;
  }
</style>
