<!-- @component A dataset card: the headings, tables and code that Boxwood writes. Other Markdown, and all HTML, stays text. -->
<script lang="ts">
  const { markdown }: { markdown: string } = $props();

  const blocks = $derived(markdown.match(/^```\w*\n[^]*?\n```$|.+(?:\n.+)*/gm) ?? []);

  function cellsOf(line: string): string[] {
    return line.slice(2, -2).split(' | ');
  }
</script>

{#snippet inline(text: string)}
  {#each text.split(/(?<!\\)`([^`]+)`/) as part, index (index)}
    {#if index % 2}<code>{part}</code>{:else}{part.replace(/\\([^\w\s]|_)/g, '$1')}{/if}
  {/each}
{/snippet}

<article class="stack" aria-label="Dataset card">
  {#each blocks as block, index (index)}
    {const [head, rule, ...rows] = $derived(block.split('\n'))}
    {#if block.startsWith('# ')}
      <h2>{@render inline(block.slice(2))}</h2>
    {:else if block.startsWith('## ')}
      <h3>{@render inline(block.slice(3))}</h3>
    {:else if block.startsWith('```') && block.endsWith('\n```')}
      <pre>{block.split('\n').slice(1, -1).join('\n')}</pre>
    {:else if rule?.startsWith('| ---')}
      {const aligns = $derived(cellsOf(rule).map((cell) => (cell.endsWith(':') ? 'right' : 'left')))}
      <table>
        <tbody>
          {#each [head, ...rows] as line, row (row)}
            <tr>
              {#each cellsOf(line) as cell, column (column)}
                <svelte:element this={row === 0 && cell ? 'th' : 'td'} style:text-align={aligns[column]}>
                  {@render inline(cell)}
                </svelte:element>
              {/each}
            </tr>
          {/each}
        </tbody>
      </table>
    {:else}
      <p>{@render inline(block)}</p>
    {/if}
  {/each}
</article>

<style>
  article {
    max-width: 720px;
    overflow-wrap: anywhere;
  }
  h3 {
    margin-top: 16px;
    color: var(--text);
    font: var(--font-body);
    font-weight: 600;
  }
  pre {
    white-space: pre-wrap;
  }
  tr > :global(:not([style*='right'])) {
    min-width: 80px;
  }
  tr > :global([style*='right']) {
    white-space: nowrap;
  }
</style>
