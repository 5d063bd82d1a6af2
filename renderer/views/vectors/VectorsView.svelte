<!-- @component Vectors in any format, as a table. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { VectorsDescription } from '../../../core/data/vectors/describe.ts';
  import type { VectorRow } from '../../../core/tools/browsing/vector-rows.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import RowPhoto from './RowPhoto.svelte';
  import VectorGlimpse from './VectorGlimpse.svelte';
  import VectorTable from './VectorTable.svelte';

  const { item, description }: ViewProps<VectorsDescription> = $props();

  const view = viewState({ side: 'Photos' });
  let selected = $state.raw<VectorRow>();

  const dataset = $derived(workbench.ownerOf(item)?.path);
  const sides = $derived(description.sides ?? []);
  const column = $derived(sides.length > 1 && view.side === 'Texts' ? 'text' : sides.at(0));
  const ids = $derived(
    description.hasIds ? 'Each vector has one' : dataset ? 'Those of the samples, row by row' : 'Only row numbers',
  );
  const facts = $derived(
    description.facts.flatMap(([name, value]): [string, string][] => {
      if (name === 'Ids') return [[name, ids]];
      return name === 'Note' && sides.length > 1 ? [] : [[name, value]];
    }),
  );
</script>

{#snippet detail()}
  {#if selected}
    {const { row, id, sample, cells, values, length, photo } = $derived(selected)}
    <h2>{id ?? sample?.id ?? `Row ${formatCount(row)}`}</h2>
    {#if (photo ?? sample?.photo) !== undefined}
      <div class="large"><RowPhoto row={selected} {dataset} size={384} /></div>
    {/if}
    {#if sample?.text}<p class="text">{sample.text}</p>{/if}
    {#if dataset && sample}
      <div class="links">
        <button
          class="quiet"
          onclick={() => navigation.openRecords(dataset, { label: `Row ${formatCount(row)}`, ids: [sample.id] })}
        >
          Show its sample
        </button>
      </div>
    {/if}
    <Facts
      facts={[
        ['Row', formatCount(row)],
        ['Length', length.toPrecision(6)],
        ...Object.entries(cells).filter(([name]) => !['Row', 'Length'].includes(name)),
      ]}
    />
    <Section
      title={values.length < description.dim
        ? `The first ${values.length} of ${formatCount(description.dim)} values`
        : 'Values'}
    >
      <VectorGlimpse {values} width={288} height={48} />
      <p class="mono muted">{Array.from(values, (value) => value.toPrecision(4)).join(', ')}</p>
    </Section>
  {/if}
{/snippet}

<DatasetFrame {item} hidesFilter covers="vectors name" selection={selected && detail}>
  {#snippet overview()}<Facts {facts} stacked />{/snippet}
  {#if sides.length > 1}
    <div class="toolbar">
      <Switch
        label="Vectors of"
        choices={['Photos', 'Texts']}
        bind:value={() => view.side, (side) => ([view.side, selected] = [side, undefined])}
      />
    </div>
  {/if}
  <VectorTable path={item.path} count={description.count} {column} {dataset} bind:selected />
</DatasetFrame>

<style>
  .large {
    height: 200px;
  }
  .text {
    overflow-wrap: anywhere;
  }
</style>
