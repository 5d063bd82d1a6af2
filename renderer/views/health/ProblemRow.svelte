<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { Problem } from '../../../core/tools/checking/problems.ts';
  import { saveIdList } from '../../selections/save-ids.ts';
  import { openFormHere } from '../../state/open-form.ts';
  import { plain } from '../../state/wording.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import ProblemCard from './ProblemCard.svelte';

  const { problem, kind }: { problem: Problem; kind?: string } = $props();

  const { severity, summary, code, path, count, unit, keys, examples, fix } = $derived(problem);
  /** A file's name is not capitalised. */
  const title = $derived(summary.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()));
  /** A text DB's problem may count images, which are not its records. */
  const namesRecords = $derived(unit === 'sample' || kind === `${unit}-db`);
  const scan = $derived(fix.includes('dataset scan') && workbench.shown ? workbench.spec('dataset scan') : undefined);
</script>

<ProblemCard {severity} {title}>
  {#snippet actions()}
    {#if unit === 'sample' || unit === 'image' || unit === 'text'}
      <button class="quiet" onclick={() => saveIdList(keys, `${code}.txt`)}>Save id list…</button>
    {/if}
    {#if scan}<button onclick={() => openFormHere(scan)}>{scan.title}…</button>{/if}
    {#if namesRecords}
      <button onclick={() => workbench.showRecords(path, { label: title, ids: keys })}>
        Show {keys.length < count ? 'the first' : ''}
        {counted(keys.length, unit)}
      </button>
    {/if}
  {/snippet}
  <p class="small">{plain(fix)}</p>
  <details class="small" open={unit === 'file' && code !== 'unscanned'}>
    <summary>{count > examples.length ? 'Examples' : 'Details'}</summary>
    <pre class="muted">{examples.join('\n')}</pre>
  </details>
</ProblemCard>
