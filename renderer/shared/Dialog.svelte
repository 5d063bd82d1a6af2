<!-- @component A modal layer, open for as long as it is mounted. Focus returns to its opener. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    /** In pixels. */
    width?: number;
    /** It keeps one height, whatever it holds. */
    isTall?: boolean;
    /** A stray click beside it must not throw away what was typed. */
    holdsInput?: boolean;
    onclose(): void;
    children: Snippet;
  }
  const { label, width = 520, isTall = false, holdsInput = false, onclose, children }: Props = $props();

  function open(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement as HTMLElement | null;
    dialog.showModal();
    return () => opener?.focus();
  }
</script>

<dialog
  class={['stack', { tall: isTall }]}
  aria-label={label}
  style:width="{width}px"
  closedby={holdsInput ? 'closerequest' : 'any'}
  {onclose}
  {@attach open}
>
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
  .tall {
    height: 560px;
    max-height: 84vh;
    margin-top: 8vh;
  }
  dialog::backdrop {
    background: var(--scrim);
  }
</style>
