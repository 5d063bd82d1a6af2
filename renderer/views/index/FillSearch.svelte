<!-- @component The choice of what to search in a dataset, and the one action that makes its index. -->
<script lang="ts">
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import type { CatalogItem, Job } from '../../../core/workbench/model.ts';
  import FillView from '../../datasets/FillView.svelte';
  import { announceSkipped } from '../../datasets/training-steps.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { attachedFor, searchSteps, type Searchable } from './search-steps.ts';

  const { dataset }: { dataset: CatalogItem } = $props();

  const WAYS = {
    regions: ['Similar regions', 'An object in other photos.', 'DETR finds them, and is downloaded once.'],
    photos: ['Similar photos', 'Photos that look alike.', 'DINOv2 reads them, and is downloaded once.'],
    texts: ['Texts', 'Texts that mean what you type.', 'MiniLM reads them, and is downloaded once.'],
  };
  const { path } = $derived(dataset);
  const { where } = $derived(scopeAt(path));
  const described = new Loader(
    async (signal) => (await query('inspect', { path }, signal)) as unknown as DatasetDescription,
  );
  const choices = $derived.by(() => {
    const description = described.value;
    if (!description) return [];
    const counts = { regions: description.photoCount, photos: description.photoCount, texts: description.textCount };
    return (Object.keys(WAYS) as Searchable[])
      .map((what) => ({ what, attached: attachedFor(what, description) }))
      .filter(({ what, attached }) => attached || counts[what] > 0);
  });
  let picked = $state<Searchable>();
  const choice = $derived(
    choices.find(({ what }) => what === picked) ?? choices.find(({ attached }) => attached) ?? choices.at(0),
  );

  function openOptions(): void {
    const { what, attached } = choice ?? {};
    const which = what === 'regions' ? { pool: what } : { of: what };
    if (attached)
      navigation.openForm('index build', { sources: [path], vectors: attached.path, metric: 'cosine', ...which });
    else if (what === 'regions') navigation.openForm('images extract', { source: path, where });
    else navigation.openForm('vectors embed', { source: path, of: what, where });
  }

  function ondone(jobs: Job[]): void {
    announceSkipped(jobs);
    const { route } = navigation;
    // The empty tab shows the new index by itself.
    if (route.view === 'dataset' && route.path !== path) navigation.openDataset(jobs[jobs.length - 1].made[0]);
  }
</script>

<Async loader={described}>
  {#if choice}
    <FillView
      item={dataset}
      message="What do you want to find?"
      meanwhile="The search is being set up. You can use the other tabs meanwhile."
      label="Set up search"
      steps={searchSteps(choice.what, dataset, choice.attached, where)}
      options={openOptions}
      {ondone}
    >
      <div class="stack ways" role="radiogroup" aria-label="What to search">
        {#each choices as { what, attached } (what)}
          {const [title, finds, needs] = $derived(WAYS[what])}
          <label class="row">
            <input type="radio" name="what" checked={what === choice.what} onchange={() => (picked = what)} />
            <span>
              <strong>{title}</strong>
              <span class="muted small">{finds} {attached ? 'The dataset has their vectors already.' : needs}</span>
            </span>
          </label>
        {/each}
      </div>
      {#if !choice.attached}
        <p class="muted small">
          It reads {where ? 'the samples that the filter keeps' : 'every sample'}, and skips what is missing or broken.
        </p>
      {/if}
    </FillView>
  {:else}
    <Empty message="This dataset has neither photos nor texts to search." />
  {/if}
</Async>

<style>
  .ways {
    align-self: stretch;
    gap: 4px;
    text-align: left;
  }
  label {
    padding: 6px 12px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    cursor: pointer;
  }
  label:has(:checked) {
    border-color: var(--accent);
    background: var(--selected);
  }
  strong {
    display: block;
  }
</style>
