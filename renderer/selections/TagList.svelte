<!-- @component A dataset's tags. Each leads to its records. -->
<script lang="ts">
  import { formatCount } from '../../core/base/wording.ts';
  import Section from '../shared/Section.svelte';
  import { navigation } from '../state/navigation.svelte.ts';
  import { tags } from './tags.svelte.ts';

  const { path }: { path: string } = $props();
</script>

{#if tags.all(path).length > 0}
  <Section title="Tags">
    <div>
      {#each tags.all(path) as [tag, ids] (tag)}
        <button
          class="plain row"
          onclick={() => navigation.openRecords(path, { label: `Tagged ${tag}`, ids: [...ids] })}
        >
          <span class="clip grow">{tag}</span><span class="muted small">{formatCount(ids.size)}</span>
        </button>
      {/each}
    </div>
  </Section>
{/if}

<style>
  button {
    width: 100%;
    min-height: 24px;
    color: var(--accent);
  }
</style>
