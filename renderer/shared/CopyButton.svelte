<script lang="ts">
  import { copyText } from '../state/system.ts';

  const { text, label = 'Copy' }: { text: string; label?: string } = $props();
  let copied = $state<string>();

  async function copy(): Promise<void> {
    await copyText(text);
    copied = text;
  }
</script>

<button type="button" class="quiet" onclick={copy} onblur={() => (copied = undefined)}>
  {copied === text ? 'Copied' : label}
</button>
