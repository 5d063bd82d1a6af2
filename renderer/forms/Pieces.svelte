<!-- @component Fields, rows of fields, switches and components, one under another. -->
<script lang="ts">
  import Switch from '../shared/Switch.svelte';
  import { isWays, type Ways } from './design.ts';
  import { type Piece } from './form.svelte.ts';
  import Field from './Field.svelte';
  import type { Form } from './form.svelte.ts';

  /** `hidden` names fields to pass over. */
  const { form, pieces, hidden }: { form: Form; pieces: Piece[]; hidden: string[] } = $props();

  function choose(ways: Ways, title: string): void {
    form.choose(ways, ways.ways.find((way) => way.title === title) ?? ways.ways[0]);
  }
</script>

{#snippet row(names: string[])}
  {const fields = $derived(names.flatMap((name) => (hidden.includes(name) ? [] : (form.field(name) ?? []))))}
  {#if fields.length > 0}
    <div class="fields">
      {#each fields as field (field.name)}<Field {form} {field} />{/each}
    </div>
  {/if}
{/snippet}

{#each pieces as piece, index (index)}
  {#if typeof piece === 'function'}
    {const Part = $derived(piece)}
    <Part {form} />
  {:else if isWays(piece)}
    {const ways = $derived(piece)}
    {const way = $derived(form.wayOf(ways))}
    <div class="stack">
      <div class="ways">
        <strong>{ways.label}</strong>
        <Switch
          label={ways.label}
          choices={ways.ways.map(({ title }) => title)}
          bind:value={() => way.title, (title) => choose(ways, title)}
        />
      </div>
      {@render row(way.fields.filter((name) => form.field(name)?.type !== 'boolean'))}
    </div>
  {:else}
    {@render row([piece].flat())}
  {/if}
{/each}

<style>
  .fields {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(164px, 1fr));
    gap: 12px 16px;
  }
  .ways {
    display: flex;
    flex-direction: column;
    align-items: start;
    gap: 4px;
  }
</style>
