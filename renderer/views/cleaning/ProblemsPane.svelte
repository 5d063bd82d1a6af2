<!-- @component What a scan found wrong, by kind, with the samples of one kind or of all. -->
<script lang="ts">
  import { counted, formatCount } from '../../../core/base/wording.ts';
  import { quoteText } from '../../../core/data/datasets/schema.ts';
  import type { ScanFindings } from '../../../core/tools/browsing/cleaning/account.ts';
  import { runJobs } from '../../jobs/run-jobs.svelte.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import type { Loader } from '../../shared/loader.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import SampleGrid from '../samples/SampleGrid.svelte';
  import { problemTitle } from '../samples/shown.ts';
  import type { Cleaning } from './cleaning.svelte.ts';
  import { runKey, scanSteps } from './jobs.ts';
  import PaneHead from './PaneHead.svelte';

  const { cleaning, findings }: { cleaning: Cleaning; findings: Loader<ScanFindings> } = $props();

  const { path, scope } = $derived(cleaning);
  let picked = $state<string>();

  const kinds = $derived(findings.value?.problems ?? []);
  const kind = $derived(kinds.find(({ code }) => code === picked)?.code);
  const unscanned = $derived(kinds.find(({ code }) => code === 'unscanned')?.count ?? 0);
  const faulty = $derived(kinds.reduce((sum, { count }) => sum + count, 0) - unscanned);
  const staying = $derived(cleaning.isOn('problems') ? cleaning.value('problems') : kinds.map(({ code }) => code));

  function toggle(code: string): void {
    cleaning.set('problems', staying.includes(code) ? staying.filter((other) => other !== code) : [...staying, code]);
  }

  /** Against the same test set, so that the leaks stay true. */
  function scanAgain(): void {
    const against = findings.value?.against;
    const isThere = against !== undefined && workbench.item(against) && !workbench.missing.includes(against);
    runJobs(runKey(path), scanSteps(path, [], isThere ? against : undefined));
  }
</script>

<Async loader={findings}>
  <PaneHead
    title={faulty > 0 ? `${counted(faulty, 'sample')} with a problem` : 'No problems found'}
    hint={kinds.length > 0 ? 'Ticked kinds are removed. Click a kind to see only its samples.' : undefined}
  >
    <button title="Only files that are new or have changed are read" onclick={scanAgain}>
      {unscanned > 0 ? 'Scan the rest' : 'Scan again'}
    </button>
  </PaneHead>
  {#if kinds.length > 0}
    <ul aria-label="Kinds of problem">
      {#each kinds as { code, count } (code)}
        <li class={['row', { picked: code === kind }]}>
          <input
            type="checkbox"
            aria-label="Remove: {problemTitle(code)}"
            checked={!staying.includes(code)}
            onchange={() => toggle(code)}
          />
          <button
            class="plain"
            aria-pressed={code === kind}
            onclick={() => (picked = code === kind ? undefined : code)}
          >
            {problemTitle(code)} <strong>{formatCount(count)}</strong>
          </button>
        </li>
      {/each}
    </ul>
    <SampleGrid
      {path}
      label="Samples with a problem"
      set={{ where: kind ? `problem = ${quoteText(kind)}` : 'problem IS NOT NULL' }}
      bind:selected={scope.selected}
    />
  {:else}
    <Empty
      message="The scan read {counted(cleaning.description.count, 'sample')}, and none is broken, missing or blank."
    />
  {/if}
</Async>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    gap: 4px 8px;
    padding: 0 16px 8px;
  }
  li {
    padding: 0 8px;
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
  .picked {
    border-color: var(--accent);
    background: var(--selected);
  }
  input {
    margin: 0;
  }
  button.plain {
    min-height: 26px;
    background: none;
  }
  strong {
    margin-left: 4px;
  }
</style>
