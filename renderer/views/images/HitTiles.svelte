<!-- @component A few neighbours with rank and score, for the inspector. -->
<script lang="ts">
  import type { Hit } from '../../../core/tools/browsing/neighbours.ts';
  import { scoreText } from './subject-words.ts';
  import SubjectPhoto from './SubjectPhoto.svelte';

  const { hits, onchoose }: { hits: Hit[]; onchoose(hit: Hit): void } = $props();
</script>

<ol aria-label="Hits">
  {#each hits as hit, rank (rank)}
    <li>
      <button class="plain small" title={hit.id} onclick={() => onchoose(hit)}>
        <span class="picture"><SubjectPhoto subject={hit} size={100} cropped /></span>
        <span class="row"><strong>{rank + 1}</strong><span class="muted">{scoreText(hit.score)}</span></span>
      </button>
    </li>
  {/each}
</ol>

<style>
  ol {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: 8px;
  }
  button {
    display: grid;
    gap: 2px;
    width: 100%;
    outline-offset: 2px;
  }
  button:hover {
    color: var(--accent);
  }
  .picture {
    position: relative;
    background: var(--panel);
  }
</style>
