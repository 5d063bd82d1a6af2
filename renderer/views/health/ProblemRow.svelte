<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { Problem } from '../../../core/tools/checking/problems.ts';
  import { saveIdList } from '../../selections/save-ids.ts';
  import { plain } from '../../state/wording.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import Verdict from './Verdict.svelte';

  const { problem, kind }: { problem: Problem; kind?: string } = $props();

  const { severity, summary, code, path, count, unit, keys, examples, fix } = $derived(problem);
  /** A file's name is not capitalised. */
  const title = $derived(summary.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()));
  /** A text DB's problem may count images, which are not its records. */
  const namesRecords = $derived(unit === 'sample' || kind === `${unit}-db`);
</script>

<li class={['stack', severity]}>
  <div class="row">
    <Verdict level={severity} text={severity === 'error' ? 'Error' : 'Warning'} />
    <strong class="grow">{title}</strong>
    {#if unit !== 'file'}
      <button class="quiet" onclick={() => saveIdList(keys, `${code}.txt`)}>Save id list…</button>
    {/if}
    {#if namesRecords}
      <button onclick={() => workbench.showRecords(path, { label: title, ids: keys })}>
        Show {keys.length < count ? 'the first' : ''}
        {counted(keys.length, unit)}
      </button>
    {/if}
  </div>
  <pre class="muted">{examples.join('\n')}</pre>
  <p class="small">{plain(fix)}</p>
</li>

<style>
  li {
    gap: 4px;
    padding: 8px 12px 12px;
    border-left: 2px solid var(--warn);
    background: var(--panel);
  }
  .error {
    border-color: var(--danger);
  }
  .row {
    min-height: var(--control-height);
  }
</style>
