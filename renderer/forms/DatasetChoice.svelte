<!-- @component An operation's `paths`, as a list of the catalog to tick, with room for anything else on disk. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount } from '../../core/base/wording.ts';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { call } from '../state/bridge.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import type { Form } from './form.svelte.ts';

  /** `note` adds to the row of a ticked path. */
  const { form, note }: { form: Form; note?: Snippet<[string]> } = $props();

  const field = $derived(form.spec.fields.find(({ name }) => name === 'paths'));
  const chosen = $derived((form.input.paths ?? []) as string[]);
  /** A path from outside the catalog keeps its row when it is unticked. */
  let unticked = $state.raw<string[]>([]);
  const offered = $derived(workbench.itemsOf(...(field?.accepts ?? [])).map(({ path }) => path));
  const rows = $derived([...new Set([...offered, ...[...chosen, ...unticked].sort()])]);

  function choose(paths: string[], wanted: boolean): void {
    if (!wanted) unticked = [...unticked, ...paths];
    form.set({ paths: [...chosen.filter((path) => !paths.includes(path)), ...(wanted ? paths : [])] });
  }

  async function browse(pick: 'file' | 'folder'): Promise<void> {
    choose(await call('desktop.pick', { pick, title: `Add a ${pick}`, many: true }), true);
  }
</script>

<section aria-label={field?.label}>
  <div class="row heading">
    <strong class="grow">{field?.label}</strong>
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
            <span class="clip grow muted small">{item.variant ?? item.title}</span>
            <span class="muted small">{formatCount(item.count)}</span>
          {:else}
            <span class="grow mono"><MiddleClip text={path} tail={24} /></span>
          {/if}
        </label>
        {#if chosen.includes(path)}{@render note?.(path)}{/if}
      </li>
    {:else}
      <li class="muted none">The catalog has nothing for this yet. Add a folder or a file.</li>
    {/each}
  </ul>
</section>

<style>
  section {
    max-width: 992px;
  }
  .heading {
    gap: 0;
    margin-bottom: 4px;
  }
  ul {
    max-height: 226px;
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
