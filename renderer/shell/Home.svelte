<script lang="ts">
  import { STAGES } from '../datasets/stages.ts';
  import MiddleClip from '../shared/MiddleClip.svelte';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  const RECENT_SHOWN = 5;
</script>

<div class="page">
  <header>
    <h1>Build, see and check multimodal datasets</h1>
    <p class="muted">What Boxwood writes, your Python reads unchanged. Opening a dataset never changes it.</p>
  </header>
  <div class="ways">
    <section class="stack way">
      <h2>Try it</h2>
      <p class="muted grow">
        A synthetic sample: drawn scenes with boxes and captions, built into every kind of dataset.
      </p>
      <div class="row">
        <button class="primary" disabled={workbench.preparingSample} onclick={() => workbench.openSample()}>
          {workbench.preparingSample ? 'Preparing the sample…' : 'Open the sample'}
        </button>
      </div>
    </section>
    <section class="stack way drop">
      <h2>Drop a folder or a file</h2>
      <p class="muted grow">
        Photos, shards, features, annotations, databases and indexes are told apart by their content.
      </p>
      <div class="row">
        <button onclick={() => workbench.pickAndOpen('folder')}>Open folder…</button>
        <button onclick={() => workbench.pickAndOpen('file')}>Open file…</button>
      </div>
    </section>
  </div>
  <section class="stack">
    <h2>The way through</h2>
    <ol>
      {#each STAGES as { title, summary, operation }, index (title)}
        <li>
          <button class="plain stage" onclick={() => navigation.openForm(operation)}>
            <strong>{index + 1}. {title}</strong>
            <span class="muted small">{summary}</span>
          </button>
        </li>
      {/each}
    </ol>
  </section>
  {#if navigation.recent.length > 0}
    <section aria-label="Recent">
      <h2>Recent</h2>
      {#each navigation.recent.slice(0, RECENT_SHOWN) as path (path)}
        <button class="plain row recent" onclick={() => workbench.reopen(path)}>
          <strong class="clip">{workbench.item(path)?.name ?? path.split('/').at(-1)}</strong>
          <span class="grow muted small"><MiddleClip text={path} tail={40} /></span>
        </button>
      {/each}
    </section>
  {/if}
</div>

<style>
  .page {
    gap: 32px;
    width: min(100%, 848px);
    max-height: 100%;
    margin: auto;
    padding: 24px;
  }
  .ways,
  ol {
    display: grid;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    gap: 16px;
  }
  .way {
    min-height: 168px;
    padding: 24px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
    background: var(--panel);
  }
  .drop {
    border: 1px dashed var(--control);
    background: none;
  }
  .stage {
    display: grid;
    gap: 4px;
    width: 100%;
    padding: 8px 0;
    border-top: 2px solid var(--line);
    border-radius: 0;
  }
  .stage:hover {
    border-color: var(--accent);
  }
  .recent {
    width: 100%;
    height: var(--control-height);
  }
  .recent strong {
    flex: 0 0 200px;
  }
  strong {
    color: var(--accent);
  }
</style>
