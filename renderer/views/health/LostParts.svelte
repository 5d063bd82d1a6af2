<!-- @component A dataset's photos that are out of reach and its stale attachments, as they are now, each with its remedies. -->
<script lang="ts" module>
  /** What a check says of the same things, and may say too late. */
  export const LIVE_FAULTS = [
    'photos-lost',
    'photos-changed',
    'stale-attachment',
    'attachment-filter',
    'attachment-missing',
  ];
</script>

<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { AttachmentDescription, DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import type { CatalogItem } from '../../../core/workbench/model.ts';
  import { runJobs } from '../../jobs/run-jobs.svelte.ts';
  import Confirm from '../../shared/Confirm.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { call, query } from '../../state/bridge.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { pickPaths } from '../../state/system.ts';
  import { plain } from '../../state/wording.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { nameOf } from './names.ts';
  import ProblemCard from './ProblemCard.svelte';

  const { item, description }: { item: CatalogItem; description: DatasetDescription } = $props();

  const dataset = $derived(item.path);
  /** Shards that moved together are found together. */
  const lost = $derived([
    ...Map.groupBy(description.lostSources, ({ path, state }) => `${state} ${folderOf(path)}`).values(),
  ]);
  let detaching = $state<string>();

  const folderOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

  async function relink(paths: string[]): Promise<void> {
    const from = paths.length > 1 || /\.(tar|zip|parquet)$/.test(paths[0]) ? folderOf(paths[0]) : paths[0];
    const [to] = await pickPaths({ pick: 'folder', title: `Where is ${nameOf(from)} now?` });
    if (!to) return;
    await query('dataset relink', { dataset, from, to });
    await refresh('The photos are linked again');
  }

  /** The form, filled in as it was when the attachment was made. */
  function rebuild({ kind, path, where, top }: AttachmentDescription): void {
    const job = workbench.job(workbench.item(path)?.madeBy);
    if (job && job.operation !== 'run') return navigation.openForm(job.operation, { ...job.input, force: true });
    const forms: Record<string, [operation: string, input: object]> = {
      'image-db': ['images extract', { source: dataset }],
      'text-db': ['text build', { files: [dataset] }],
      vectors: ['vectors embed', { source: dataset }],
      index: ['index build', { sources: [dataset] }],
      map: ['map', { source: dataset }],
      dataset: ['subset', { source: dataset }],
    };
    if (kind === 'plan') navigation.openForm('buckets');
    else navigation.openForm(forms[kind][0], { ...forms[kind][1], where, top });
  }

  function attachAgain({ path, idsAre, column }: AttachmentDescription): void {
    runJobs(`health:${dataset}`, [{ operation: 'dataset attach', input: { dataset, paths: [path], idsAre, column } }]);
  }

  async function detach(path: string): Promise<void> {
    const [name, isListed] = [nameOf(path), workbench.item(path)?.kind !== 'dataset'];
    await query('dataset detach', { dataset, paths: [path] });
    // It would still say that it was made from the dataset, and stay among its views.
    if (isListed) await call('catalog.remove', { paths: [path] });
    await refresh(`Detached ${name}. Its files are untouched.`);
  }

  async function refresh(message: string): Promise<void> {
    await call('catalog.open', { paths: [dataset] });
    scopeAt(dataset).revision++;
    workbench.announce(message);
  }
</script>

<section aria-label="Needs attention">
  <ul class="stack">
    {#each lost as sources (sources[0].path)}
      {const isGone = $derived(sources[0].state === 'missing')}
      {const place = $derived(sources.length > 1 ? counted(sources.length, 'file') : nameOf(sources[0].path))}
      <ProblemCard severity="error" title="The photos in {place} {isGone ? 'cannot be found' : 'have changed'}">
        {#snippet actions()}
          <button onclick={() => relink(sources.map(({ path }) => path))}>Relink…</button>
        {/snippet}
        <p class="mono muted"><MiddleClip text={sources[0].path} tail={40} /></p>
        <p class="small">
          {isGone ? 'If they have moved, say where to.' : 'Put the old file back, or say where it is now.'}
        </p>
      </ProblemCard>
    {/each}
    {#each description.attachments as attachment, index (index)}
      {const { path, stale } = $derived(attachment)}
      {#if stale}
        <ProblemCard
          severity={stale.cause === 'changed' || stale.cause === 'photos' ? 'error' : 'warning'}
          title="{nameOf(path)} {plain(stale.reason)}"
        >
          {#snippet actions()}
            <button class="quiet" onclick={() => (detaching = path)}>Detach…</button>
            {#if stale.cause === 'changed'}
              <button class="quiet" title="If it is right as it is" onclick={() => attachAgain(attachment)}>
                Attach again
              </button>
            {/if}
            <button onclick={() => rebuild(attachment)}>Rebuild…</button>
          {/snippet}
          <p class="mono muted"><MiddleClip text={path} tail={40} /></p>
        </ProblemCard>
      {/if}
    {/each}
  </ul>
</section>
{#if detaching}
  {const path = $derived(detaching)}
  <Confirm
    title="Detach {nameOf(path)}?"
    action="Detach"
    onconfirm={() => detach(path)}
    onclose={() => (detaching = undefined)}
  >
    The dataset forgets it. No file is deleted, and it can be attached again.
  </Confirm>
{/if}
