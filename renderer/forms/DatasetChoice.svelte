<!-- @component An operation's `paths`, as a list of the catalog to tick, with room for anything else on disk. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { pickPaths } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { Form } from './form.svelte.ts';
  import { detailsOf } from './catalog-words.ts';

  const { form }: { form: Form } = $props();

  const field = $derived(form.spec.fields.find(({ name }) => name === 'paths'));
  const chosen = $derived((form.typed.paths ?? []) as string[]);
  /** A path from outside the catalog keeps its row when it is unticked. */
  let unticked = $state.raw<string[]>([]);
  const offered = $derived(workbench.itemsOf(...(field?.accepts ?? [])).map(({ path }) => path));
  /** What was ticked at the start, and files from outside the catalog, come first, so that they are in sight. */
  const first = untrack(() => chosen);
  const outside = $derived([...chosen, ...unticked].filter((path) => !offered.includes(path)).sort());
  const rows = $derived([...new Set([...first, ...outside, ...offered])]);
  const packed = $derived(form.review.outlook?.forecast?.package?.items.map(({ source }) => source) ?? []);

  function choose(paths: string[], wanted: boolean): void {
    if (!wanted) unticked = [...unticked, ...paths];
    form.set({ paths: [...chosen.filter((path) => !paths.includes(path)), ...(wanted ? paths : [])] });
  }

  async function browse(pick: 'file' | 'folder'): Promise<void> {
    choose(await pickPaths({ pick, title: `Add a ${pick}`, many: true }), true);
  }
</script>

<section aria-label={field?.label} data-takes="paths">
  <div class="row heading">
    <strong>{field?.label}</strong>
    <span class="grow muted small ticked">{chosen.length} of {rows.length} ticked</span>
    {#if rows.length > 1}
      <button type="button" class="quiet" onclick={() => choose(rows, chosen.length < rows.length)}>
        {chosen.length < rows.length ? 'Tick all' : 'Tick none'}
      </button>
    {/if}
    <button type="button" class="quiet" onclick={() => browse('folder')}>Add folder…</button>
    <button type="button" class="quiet" onclick={() => browse('file')}>Add file…</button>
  </div>
  <ul>
    {#each rows as path (path)}
      {const item = $derived(workbench.item(path))}
      <li>
        <label class="row" title={path}>
          <input type="checkbox" bind:checked={() => chosen.includes(path), (wanted) => choose([path], wanted)} />
          {#if item}
            <span class="clip">{item.name}</span>
            <span class="clip grow muted small">{detailsOf(item)}</span>
            {#if !chosen.includes(path) && packed.includes(path)}<span class="small">Goes with its dataset</span>{/if}
          {:else}
            <span class="grow mono"><MiddleClip text={path} tail={24} /></span>
          {/if}
        </label>
      </li>
    {:else}
      <li class="muted none">The catalog has nothing for this yet. Add a folder or a file.</li>
    {/each}
  </ul>
</section>

<style>
  .ticked {
    min-width: max-content;
    margin-left: 8px;
  }
  .heading {
    flex-wrap: wrap;
    gap: 0;
    margin-bottom: 4px;
  }
  ul {
    max-height: 184px;
    overflow: auto;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  label,
  .none {
    padding: 4px 8px;
  }
  label:hover {
    background: var(--hover);
  }
</style>
