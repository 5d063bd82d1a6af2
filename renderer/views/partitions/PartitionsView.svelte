<script lang="ts">
  import { FACT } from '../../../core/data/kind.ts';
  import type { PartitionsDescription } from '../../../core/tools/partitions/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import Neighbourhood from './Neighbourhood.svelte';
  import PartSizes from './PartSizes.svelte';

  const { item, description }: ViewProps<PartitionsDescription> = $props();

  const FANOUTS = ['10', '5 3', '10 3', '3 2 2'];
  const view = viewState({ id: '', type: '', fanout: '5 3', seed: 0 }, { steps: ['id'] });
  const subgraph = new Loader((signal) => {
    if (description.edgeCount === 0) return undefined;
    const start = { nodes: view.id ? [view.id] : [], nodeType: view.type || undefined };
    return query(
      'neighbourhood',
      { partitions: item.path, ...start, fanout: view.fanout.split(' ').map(Number), seed: view.seed },
      signal,
    );
  });
  const centre = $derived(subgraph.value?.nodes.flatMap(({ members }) => members).find(({ hop }) => hop === 0));
</script>

<DatasetFrame {item}>
  {#if description.edgeCount > 0}
    <div class="toolbar">
      <input
        class="grow mono"
        aria-label="Node"
        placeholder={centre?.id ?? 'Node id'}
        value={view.id}
        onchange={(event) => Object.assign(view, { id: event.currentTarget.value.trim(), type: '' })}
      />
      <select aria-label="Edges followed in each hop" bind:value={view.fanout}>
        {#each FANOUTS as fanout (fanout)}<option value={fanout}>
            Follow {fanout.replaceAll(' ', ', then ')}
          </option>{/each}
      </select>
      <button onclick={() => view.seed++}>Sample again</button>
    </div>
    <Async loader={subgraph}>
      {#snippet children(sampled)}
        <Neighbourhood subgraph={sampled} onpick={({ id, type }) => Object.assign(view, { id, type })} />
      {/snippet}
    </Async>
  {:else}
    <Empty message="This graph has no edges. An index gives each node edges to its nearest neighbours.">
      <button
        onclick={() => navigation.openForm('partition', { source: item.sources.at(0), parts: description.parts })}
      >
        Partition with an index…
      </button>
    </Empty>
  {/if}
  {#snippet overview()}
    {#each description.nodes as { type, sizes } (type)}<PartSizes {type} {sizes} />{/each}
    <Facts stacked facts={description.facts.filter(([label]) => label === FACT.edges)} />
  {/snippet}
</DatasetFrame>
