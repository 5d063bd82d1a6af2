<!-- @component What a vector stands for: its photo, its text, or failing those its id. -->
<script lang="ts">
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';

  /** In a row, a text has no frame and takes the width that it is given. */
  const { subject, isRow = false, lines = 4 }: { subject: Subject; isRow?: boolean; lines?: number } = $props();
  const { id, card, row, text } = $derived(subject);
</script>

<span class={['tile small', { isRow }]} title={text ? `${id}: ${text}` : id}>
  {#if card}
    <PlainPhoto {card} {row} />
  {:else}
    <span class="frame">
      <span class={['words', { mono: text === undefined }]} style:-webkit-line-clamp={lines}>{text ?? id}</span>
    </span>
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
  .isRow {
    aspect-ratio: auto;
  }
  .isRow .frame {
    padding: 0;
    border: 0;
    background: none;
  }
</style>
