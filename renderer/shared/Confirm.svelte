<!-- @component Asks before something that cannot be undone. Its children say what will happen. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import Dialog from './Dialog.svelte';

  interface Props {
    title: string;
    /** On the button that agrees. */
    action: string;
    onconfirm(): unknown;
    onclose(): void;
    children: Snippet;
  }
  const { title, action, onconfirm, onclose, children }: Props = $props();

  async function confirm(): Promise<void> {
    const done = onconfirm();
    onclose();
    await done;
  }
</script>

<Dialog label={title} width={440} {onclose}>
  <h2>{title}</h2>
  <p>{@render children()}</p>
  <div class="row">
    <button onclick={onclose}>Cancel</button>
    <button class="primary" onclick={confirm}>{action}</button>
  </div>
</Dialog>

<style>
  div {
    justify-content: end;
    margin-top: 8px;
  }
</style>
