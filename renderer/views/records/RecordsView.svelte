<script lang="ts">
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import type { ExampleCard } from '../../../core/tools/browsing/example-pages.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import type { ViewProps } from '../view.ts';
  import EmbeddedPhoto from './EmbeddedPhoto.svelte';
  import FeatureTable from './FeatureTable.svelte';
  import LabelBalance from './LabelBalance.svelte';
  import RecordBrowser from './RecordBrowser.svelte';
  import Timeline from './Timeline.svelte';

  const { item, description }: ViewProps = $props();

  const view = viewState(
    { tab: 'Features', slot: '', label: '', keepPositives: 1, keepNegatives: 1 },
    { undoable: ['slot', 'keepPositives', 'keepNegatives'] },
  );
  let selected = $state.raw<ExampleCard>();

  const timeline = new Loader((signal) => query('lookup example timeline', { path: item.path }, signal));
  const chosen = $derived(timeline.value?.slots.find(({ label, files }) => label === view.slot && files.length > 0));
  const files = $derived(chosen?.files ?? timeline.value?.slots.flatMap((slot) => slot.files));
  const stats = new Loader((signal) => files && query('lookup example stats', { files }, signal));
</script>

{#snippet detail()}
  {#if selected}
    <div>
      <h2>Record {selected.row}</h2>
      <div class="small muted"><MiddleClip text={selected.path} tail={24} /></div>
    </div>
    {#if selected.photo}<EmbeddedPhoto bytes={selected.photo} size={640} />{/if}
    <Facts stacked facts={selected.features.map(({ name, type, preview }) => [`${name} · ${type}`, preview])} />
  {/if}
{/snippet}

<DatasetFrame {item} selection={selected && view.tab === 'Records' ? detail : undefined}>
  <Async loader={timeline}>
    {#snippet children(loaded)}
      {#if loaded.slots.length > 1}<Timeline timeline={loaded} bind:chosen={view.slot} />{/if}
    {/snippet}
  </Async>
  <Async loader={stats}>
    {#snippet children(found)}
      <div class="toolbar">
        <Switch label="Show" choices={['Features', 'Records', 'Labels']} bind:value={view.tab} />
        <span class="grow"></span>
        {#if found.skipped.length > 0}
          <span class="small damaged" title={found.skipped[0].reason}>
            ⚠ {formatCount(found.skipped.length)} damaged
          </span>
        {/if}
        <span class="small muted" role="status">
          {found.isWhole ? '' : 'The first '}{counted(found.count, 'record')}
        </span>
      </div>
      {#if view.tab === 'Features'}
        <FeatureTable features={found.features} count={found.count} />
      {:else if view.tab === 'Records'}
        <RecordBrowser files={files ?? []} hasPhotos={found.features.some(({ isPhoto }) => isPhoto)} bind:selected />
      {:else}
        <LabelBalance
          stats={found}
          sources={chosen?.files ?? [item.path]}
          bind:chosen={view.label}
          bind:keepPositives={view.keepPositives}
          bind:keepNegatives={view.keepNegatives}
        />
      {/if}
    {/snippet}
  </Async>
  {#snippet overview()}<Facts stacked facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .damaged {
    color: var(--warn);
  }
</style>
