<!-- @component Tokens as chips. An unknown one is marked by a sign as well as by colour. -->
<script lang="ts">
  import type { Token } from '../../../core/tools/browsing/text-rows.ts';

  interface Props {
    tokens: Token[];
    /** Each chip also shows its id, and they wrap. */
    full?: boolean;
  }
  const { tokens, full = false }: Props = $props();

  /** More than fit on one line. */
  const MOST_IN_A_ROW = 40;
</script>

<span class={['chips', { full }]}>
  {#each full ? tokens : tokens.slice(0, MOST_IN_A_ROW) as { id, piece, unknown }, place (place)}
    <span class={['chip', { unknown }]} data-token={id} title="{unknown ? 'Unknown token' : 'Token'} {id}">
      {unknown ? `? ${piece}` : piece}{#if full}<span class="muted id">{id}</span>{/if}
    </span>
  {/each}
</span>

<style>
  .chips {
    display: flex;
    gap: 2px;
    overflow: hidden;
  }
  .full {
    flex-wrap: wrap;
    gap: 4px;
  }
  .chip {
    padding: 0 4px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--raised);
    font: var(--font-table);
    text-align: center;
    white-space: nowrap;
  }
  .unknown {
    border: 1px dashed var(--warn);
    color: var(--warn);
    font-weight: 600;
  }
  .id {
    display: block;
    font: var(--font-badge);
  }
</style>
