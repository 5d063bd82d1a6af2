<!-- @component A modal layer, open for as long as it is mounted. Focus returns to its opener. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    /** In pixels. */
    width?: number;
    onclose(): void;
    children: Snippet;
  }
  const { label, width = 520, onclose, children }: Props = $props();

  function open(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    return () => opener?.focus();
  }
</script>

<dialog class="stack" aria-label={label} style:width="{width}px" closedby="any" {onclose} {@attach open}>
  {@render children()}
</dialog>

<style>
  dialog {
    max-height: 80vh;
    margin-top: 15vh;
    padding: 16px;
    border: 1px solid var(--line);
    border-radius: var(--radius-floating);
    background: var(--raised);
    color: inherit;
    box-shadow: var(--shadow);
  }
  dialog::backdrop {
    background: var(--scrim);
  }
</style>
