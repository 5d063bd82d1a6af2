<!-- @component A record's arrays, each with its statistics and the means to take it elsewhere. -->
<script lang="ts">
  import { formatArrayType } from '../../../core/base/wording.ts';
  import type { ArraySummary } from '../../../core/tools/browsing/array-summary.ts';
  import { rounded } from '../../shared/rounded.ts';
  import { query } from '../../state/bridge.ts';
  import { copyText, pickPaths } from '../../state/system.ts';
  import { workbench } from '../../state/workbench.svelte.ts';

  const { path, key, arrays }: { path: string; key: string; arrays: ArraySummary[] } = $props();

  async function copy(name: string): Promise<void> {
    await copyText(query('lookup array', { path, key, name }));
    workbench.announce(`Copied ${name}`);
  }

  async function save(name: string): Promise<void> {
    const [out] = await pickPaths({ pick: 'new-file', title: `Save ${name} as .npy`, name: `${name}.npy` });
    if (!out) return;
    workbench.announce(`Saved ${name} to ${await query('lookup save array', { path, key, name, out })}`);
  }
</script>

{#each arrays as array (array.name)}
  {const { name, min, max, mean, first, shape } = $derived(array)}
  <div class="small array" role="group" aria-label={name}>
    <div class="row">
      <strong class="mono grow clip">{name}</strong><span class="mono">{formatArrayType(array)}</span>
    </div>
    <p class="muted">min {rounded(min)}, max {rounded(max)}, mean {rounded(mean)}</p>
    <p class="muted clip">
      {first.map((value) => rounded(value)).join(', ')}{shape.reduce((size, length) => size * length, 1) > first.length
        ? ', …'
        : ''}
    </p>
    <div class="links">
      <button class="quiet" onclick={() => copy(name)}>Copy</button>
      <button class="quiet" onclick={() => save(name)}>Save as .npy…</button>
    </div>
  </div>
{/each}

<style>
  .array {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
  }
</style>
