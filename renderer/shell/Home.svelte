<script lang="ts">
  import { amountOf } from '../../core/workbench/listing.ts';
  import { layers } from '../state/layout.svelte.ts';
  import { link } from '../state/link.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { isRemote } from '../state/system.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import KindIcon from './KindIcon.svelte';

  const RECENT_SHOWN = 4;
  const STAGES = [
    ['See', 'Every photo with its texts and boxes, by filter or on a map'],
    ['Clean', 'Broken photos, duplicates, leaks and poor captions'],
    ['Extract', 'Regions, vectors and batches, and a search of them'],
    ['Export', 'Shards, Parquet or DBs that your Python reads unchanged'],
  ];
  const FROM_FILES = ['images build', 'text build', 'index build'];

  /** An attachment stands for its dataset. */
  const recent = $derived(
    navigation.recent
      .flatMap((path) => workbench.item(path) ?? [])
      .map((item) => workbench.ownerOf(item) ?? item)
      .filter((item, index, all) => all.indexOf(item) === index)
      .slice(0, RECENT_SHOWN),
  );
</script>

<div class="page">
  <section class={['stack drop', { remote: isRemote }]}>
    <h1>{isRemote ? `Open a folder of photos on ${link.host}` : 'Drop a folder of photos'}</h1>
    <p class="muted">
      Or shards, a Hugging Face dataset, conversations or COCO annotations. Opening them never changes them.
    </p>
    <div class="row">
      <button class="primary" onclick={() => workbench.pickAndOpen('folder')}>Open folder…</button>
      <button onclick={() => workbench.pickAndOpen('file')}>Open file…</button>
      <button
        title="Drawn scenes with boxes and captions, built into every kind of data"
        disabled={workbench.preparingSample}
        onclick={() => workbench.openSample()}
      >
        {workbench.preparingSample ? 'Preparing the sample…' : 'Open the sample'}
      </button>
    </div>
    {#if !isRemote}
      <p class="muted">
        Is the data on a server?<button class="quiet" onclick={() => (layers.connect = true)}>Connect over SSH…</button>
      </p>
    {/if}
  </section>
  {#if recent.length > 0}
    <section class="stack" aria-label="Recent">
      <h2>Recent</h2>
      <div class="columns">
        {#each recent as item (item.path)}
          <button class="plain card" title={item.path} onclick={() => navigation.openDataset(item.path)}>
            <span class="row"><KindIcon kind={item.kind} /><strong class="clip">{item.name}</strong></span>
            <span class="clip muted small">{amountOf(item) || item.title}</span>
          </button>
        {/each}
      </div>
    </section>
  {/if}
  <ol class="columns" aria-label="The way through">
    {#each STAGES as [title, summary], index (title)}
      <li>
        <strong>{index + 1}. {title}</strong>
        <p class="muted small">{summary}</p>
      </li>
    {/each}
  </ol>
  <div class="row links">
    <span class="muted">Have features, captions or vectors already?</span>
    {#each FROM_FILES as operation (operation)}
      <button class="quiet" onclick={() => navigation.openForm(operation)}>{workbench.spec(operation)?.title}…</button>
    {/each}
  </div>
</div>

<style>
  .page {
    width: min(100%, 848px);
    max-height: 100%;
    margin: auto;
    padding: 24px;
  }
  .drop {
    align-items: center;
    padding: clamp(20px, 7vh, 64px) 24px;
    border: 1px dashed var(--control);
    border-radius: var(--radius-floating);
    background: var(--panel);
    text-align: center;
  }
  .remote {
    border: 1px solid var(--line);
  }
  .drop .row {
    margin-top: 12px;
  }
  .columns {
    display: grid;
    grid-template-columns: repeat(4, minmax(0, 1fr));
    gap: 16px;
  }
  .card {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 2px;
    padding: 8px 12px;
    border: 1px solid var(--line);
  }
  .card:hover {
    background: var(--hover);
  }
  li {
    padding-top: 8px;
    border-top: 2px solid var(--line);
  }
  .links {
    gap: 0;
    margin: 0;
  }
</style>
