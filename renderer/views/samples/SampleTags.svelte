<script lang="ts">
  import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';

  const { tags }: { tags: string[] } = $props();
</script>

{#each tags as tag (tag)}
  {const isOut = $derived(tag === LEFT_OUT_TAG)}
  <span class={['badge clip', { isOut }]} title="Tagged {tag}">{isOut ? '⊘ ' : ''}{tag}</span>
{/each}

<style>
  .isOut {
    background: var(--text);
    color: var(--bg);
  }
</style>
