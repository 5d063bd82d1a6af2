<script lang="ts">
  import { formatBytes } from '../../../core/base/wording.ts';
  import type { PackageDescription } from '../../../core/tools/manifests/describe.ts';
  import { isActive } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import JobReport from '../../jobs/JobReport.svelte';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Switch from '../../shared/Switch.svelte';
  import VirtualGrid from '../../shared/VirtualGrid.svelte';
  import { call, query } from '../../state/bridge.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Card from '../export/Card.svelte';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps<PackageDescription> = $props();

  /** Only a check made on this visit is shown, since the file may have changed after an earlier one. */
  let jobId = $state<number>();
  let selected = $state<number>();
  const job = $derived(workbench.job(jobId));
  const view = viewState({ part: 'files' });
  const card = new Loader((signal) =>
    view.part === 'card' ? query('lookup card', { path: item.path }, signal) : undefined,
  );

  async function verify(): Promise<void> {
    jobId = await call('jobs.submit', { operation: 'verify', input: { path: item.path } });
  }
</script>

<DatasetFrame {item} ownsPrimary covers="verify">
  <div class="toolbar check">
    <div class="grow">
      {#if job}<JobReport {job} />{:else}<p class="muted">
          Check every file against its SHA-256 sum in the manifest.
        </p>{/if}
    </div>
    <Switch
      label="Show"
      choices={['Files', 'Card']}
      bind:value={() => (view.part === 'card' ? 'Card' : 'Files'), (part) => (view.part = part.toLowerCase())}
    />
    <button class="primary" disabled={job && isActive(job)} onclick={verify}>Verify</button>
  </div>
  {#if view.part === 'card'}
    <Async loader={card}>
      {#snippet children(markdown)}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
        <div class="page" tabindex="0">
          <Card markdown={markdown ?? 'This package has no card that can be shown.'} />
        </div>
      {/snippet}
    </Async>
  {:else}
    <VirtualGrid
      label="Files"
      count={description.files.length}
      cellHeight={24}
      {selected}
      onselect={(index) => (selected = index)}
    >
      {#snippet cell(index)}
        {const { path, bytes, sha256 } = $derived(description.files[index])}
        <div class="row small file">
          <span class="grow mono"><MiddleClip text={path} /></span>
          <span>{formatBytes(bytes)}</span>
          <span class="mono muted" title={sha256}>{sha256.slice(0, 12)}…</span>
        </div>
      {/snippet}
    </VirtualGrid>
  {/if}
  {#snippet overview()}<Facts stacked facts={description.facts} />{/snippet}
</DatasetFrame>

<style>
  .check {
    max-height: 50%;
    padding-block: 12px;
    overflow: auto;
    align-items: start;
  }
  .check p {
    padding-top: 4px;
  }
  .file {
    gap: 16px;
    height: 24px;
    padding: 0 16px;
  }
</style>
