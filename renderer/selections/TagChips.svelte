<!-- @component The tags of one record, for a tile, a row or the inspector. -->
<script lang="ts">
  import { tags } from './tags.svelte.ts';

  const { path, id }: { path: string; id: string } = $props();
</script>

{#each tags.of(path, id) as tag (tag)}<span class="clip" title="Tagged {tag}">{tag}</span>{/each}

<style>
  span {
    display: inline-block;
    flex: none;
    max-width: 96px;
    margin-right: 4px;
    padding: 0 4px;
    border-radius: var(--radius);
    background: var(--accent);
    color: var(--on-accent);
    font: var(--font-badge);
    vertical-align: top;
  }
</style>
