<script lang="ts">
  import { counted, formatBytes } from '../../../core/base/wording.ts';
  import type { PackageDescription } from '../../../core/tools/manifests/describe.ts';
  import { isActive } from '../../../core/workbench/model.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import JobReport from '../../jobs/JobReport.svelte';
  import Reveal from '../../jobs/Reveal.svelte';
  import Async from '../../shared/Async.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import Switch from '../../shared/Switch.svelte';
  import VirtualGrid from '../../shared/VirtualGrid.svelte';
  import { call, query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { isRemote } from '../../state/system.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Card from '../export/Card.svelte';
  import type { ViewProps } from '../view.ts';
  import PackageContents from './PackageContents.svelte';

  const { item, description }: ViewProps<PackageDescription> = $props();

  const PARTS: Record<string, string> = { contents: 'Contents', files: 'Files', card: 'Card' };

  /** Only a check made on this visit is shown, since the file may have changed after an earlier one. */
  let jobId = $state<number>();
  let selected = $state<number>();
  const job = $derived(workbench.job(jobId));
  const view = viewState({ part: 'contents' });
  const card = new Loader((signal) =>
    view.part === 'card' ? query('lookup card', { path: item.path }, signal) : undefined,
  );

  /** The folder that it was last unpacked into, if that still has the same manifest. */
  async function unpackedBefore(): Promise<string | undefined> {
    const earlier = workbench.jobs.findLast(
      ({ operation, input, status }) => operation === 'unpack' && input.path === item.path && status === 'done',
    );
    const there = earlier && (await query('inspect', { path: String(earlier.input.out) }).catch(() => undefined));
    const { files, folder } = (there ?? {}) as Partial<PackageDescription>;
    return JSON.stringify(files) === JSON.stringify(description.files) ? folder : undefined;
  }

  /** Adds all that it holds to the catalog, and shows `name`, or else its first dataset. */
  async function open(name?: string): Promise<void> {
    if (job && isActive(job)) return;
    const [{ visit }, { datasets }] = [navigation, description];
    const first = name ?? (datasets.find(({ kind }) => kind === 'dataset') ?? datasets.at(0))?.path;
    const folder = description.folder ?? (await unpackedBefore()) ?? (await unpack());
    if (folder === undefined || first === undefined) return;
    const names = new Set([first, ...datasets.map(({ path }) => path)]);
    const paths = [...names].filter((one) => !one.split('/').includes('..')).map((one) => `${folder}/${one}`);
    if (navigation.visit === visit) await workbench.open(paths);
  }

  async function unpack(): Promise<string | undefined> {
    const input = { path: item.path };
    const { out } = await call('jobs.suggestOutputs', { operation: 'unpack', input });
    jobId = await call('jobs.submit', { operation: 'unpack', input: { ...input, out } });
    return (await workbench.ended(jobId)).status === 'done' ? out : undefined;
  }

  async function verify(): Promise<void> {
    jobId = await call('jobs.submit', { operation: 'verify', input: { path: item.path } });
  }
</script>

<DatasetFrame
  {item}
  covers="unpack"
  main={{ label: description.folder ? 'Open its contents' : 'Unpack and open', run: () => open() }}
>
  <div class="toolbar">
    <Switch
      label="Show"
      choices={Object.values(PARTS)}
      bind:value={() => PARTS[view.part], (part) => (view.part = part.toLowerCase())}
    />
    <span class="grow muted small clip">{counted(description.count, 'file')}, {formatBytes(description.bytes)}</span>
    {#if isRemote}<Reveal path={item.path} quiet={false} />{/if}
    <button disabled={job && isActive(job)} onclick={verify}>Verify</button>
  </div>
  {#if job}<div class="toolbar check"><div class="grow"><JobReport {job} /></div></div>{/if}
  {#if view.part === 'card'}
    <Async loader={card}>
      {#snippet children(markdown)}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
        <div class="page" tabindex="0">
          <Card markdown={markdown ?? 'This package has no card that can be shown.'} />
        </div>
      {/snippet}
    </Async>
  {:else if view.part === 'contents'}
    <PackageContents {description} onopen={open} />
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
  .file {
    gap: 16px;
    height: 24px;
    padding: 0 16px;
  }
</style>
