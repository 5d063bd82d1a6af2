<!-- @component One batch, drawn large, with the tensors that the trainer would get. -->
<script lang="ts">
  import { counted, formatArrayType, someOf } from '../../../core/base/wording.ts';
  import { GATHER_NAMES, type GatherName } from '../../../core/data/plans/gather-index.ts';
  import type { PlanItems } from '../../../core/data/plans/item-sizes.ts';
  import { previewRows, type Preview } from '../../../core/data/plans/preview.ts';
  import Async from '../../shared/Async.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { rounded } from '../../shared/rounded.ts';
  import Section from '../../shared/Section.svelte';
  import { query } from '../../state/bridge.ts';
  import BatchPicture from './BatchPicture.svelte';

  interface Props {
    plan: string;
    all: PlanItems;
    preview: Preview;
    number: number;
    /** For a batch of the saved plan. */
    onsave?(gather: GatherName): void;
  }
  const { plan, all, preview, number, onsave }: Props = $props();

  let gather = $state<GatherName>('uniter');
  const rows = $derived(previewRows(preview, number));
  const width = $derived(rows[0].text + rows[0].boxes + rows[0].padding);
  const batch = new Loader((signal) => {
    const { order, starts, ends } = preview.batches;
    const items = Array.from(order.subarray(starts[number], ends[number]), (kept) => {
      const item = preview.positions[kept];
      return { dataset: all.datasetEnds.findIndex((end) => item < end), row: all.rows[item] };
    });
    return query('lookup batch', { plan, items, gather }, signal);
  });
</script>

<div class="row">
  <h2 class="grow">Batch {number}</h2>
  {#if onsave}<button class="quiet" onclick={() => onsave(gather)}>Save as npz…</button>{/if}
</div>
<figure class="stack">
  <div class="batch"><BatchPicture {rows} {width} label="The rows of batch {number}" /></div>
  <figcaption class="small muted">
    {counted(rows.length, 'row')} of {width} positions. The tensors add CLS and SEP.
  </figcaption>
</figure>
<label class="row small">
  <span class="grow muted">Gather index</span>
  <select bind:value={gather}>
    {#each GATHER_NAMES as name (name)}<option>{name}</option>{/each}
  </select>
</label>
<Async loader={batch}>
  {#snippet children({ ids, tensors })}
    <Section title="Texts"><p class="mono">{someOf(ids, 8)}</p></Section>
    {#each tensors as tensor (tensor.name)}
      <section aria-label={tensor.name}>
        <div class="row mono">
          <b class="grow">{tensor.name}</b><span class="muted">{formatArrayType(tensor)}</span>
        </div>
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
        <pre tabindex="0">{tensor.rows.map((row) => row.map((value) => rounded(value)).join(' ')).join('\n')}</pre>
      </section>
    {/each}
  {/snippet}
</Async>

<style>
  .batch {
    height: 120px;
  }
  section {
    flex: none;
  }
  pre {
    margin-top: 4px;
    overflow-x: auto;
    white-space: pre;
  }
</style>
