<!-- @component The tags of one record, for a tile, a row or the inspector. -->
<script lang="ts">
  import { tags } from './tags.svelte.ts';

  const { path, id }: { path: string; id: string } = $props();
</script>

{#each tags.of(path, id) as tag (tag)}<span class="badge clip" title="Tagged {tag}">{tag}</span>{/each}

<style>
  span {
    display: inline-block;
    flex: none;
    max-width: 96px;
    margin-right: 4px;
    vertical-align: top;
  }
</style>
