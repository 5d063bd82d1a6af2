<!-- @component What a vector stands for: its photo, its text, or failing those its id. -->
<script lang="ts">
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';

  const { subject }: { subject: Subject } = $props();
  const { id, card, row, text } = $derived(subject);
</script>

<span class="tile small" title={text ? `${id}: ${text}` : id}>
  {#if card}
    <PlainPhoto {card} {row} />
  {:else}
    <span class="frame"><span class={['words', { mono: text === undefined }]}>{text ?? id}</span></span>
  {/if}
</span>

<style>
  .tile {
    display: flex;
    width: 100%;
    aspect-ratio: 4 / 3;
    overflow: hidden;
    border-radius: var(--radius);
  }
  .words {
    display: -webkit-box;
    overflow: hidden;
    color: var(--text);
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 4;
    line-clamp: 4;
  }
  .frame {
    flex: 1;
    padding: 4px 6px;
    overflow: hidden;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--raised);
    overflow-wrap: anywhere;
  }
</style>
