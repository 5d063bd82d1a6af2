<!-- @component The index that the form would build, and the memory that it would take. -->
<script lang="ts">
  import { counted, formatBytes, formatCount, formatShare } from '../../../core/base/wording.ts';
  import type { OperationInput } from '../../../core/operations/table.ts';
  import type { Form } from '../../forms/form.svelte.ts';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import Facts from '../../shared/Facts.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';

  const { form }: { form: Form } = $props();

  /** Counting regions reads the DB, so the estimate waits for a pause in the typing. */
  const PAUSE_MS = 250;
  /** As text, so that a change to any other field asks nothing. */
  const design = $derived.by(() => {
    const { input } = form;
    const fields = workbench.spec('index estimate')?.fields ?? [];
    return input.sources
      ? JSON.stringify(Object.fromEntries(fields.map(({ name }) => [name, input[name]])))
      : undefined;
  });
  const estimate = new Loader((signal) => {
    if (!design) return undefined;
    const input = JSON.parse(design) as OperationInput<'index estimate'>;
    return new Promise((resume) => setTimeout(resume, PAUSE_MS)).then(() => {
      signal.throwIfAborted();
      return query('index estimate', input, signal);
    });
  });
</script>

{#if !design}<Empty message="Choose the vectors, and the index's type and memory appear here." />{/if}
<Async loader={estimate}>
  {#snippet children({ count, dim, factory, exact, bytes, exactBytes })}
    <div>
      <h2 class="muted small">Expected memory</h2>
      <p class="memory">{bytes === undefined ? 'Not known for this type' : `≈ ${formatBytes(bytes)}`}</p>
    </div>
    {#if !exact && bytes !== undefined && exactBytes}
      <div class="stack small">
        <div class="bar"><div style:width="{Math.min(100, (bytes / exactBytes) * 100)}%"></div></div>
        <p class="muted">
          {formatShare(bytes / exactBytes)} of an exact index, which takes ≈ {formatBytes(exactBytes)}
        </p>
      </div>
    {/if}
    <Facts
      facts={[
        ['Type', `${factory} (${exact ? 'exact' : 'approximate'})`],
        ['Vectors', `${formatCount(count)}, each of ${counted(dim, 'dimension')}`],
      ]}
    />
    <p class="muted small">
      {#if exact}
        An exact index compares each query with every vector. For a large set, a target recall or a memory limit gives a
        faster and smaller one.
      {:else}
        The build measures recall and latency, and the index's page then shows the curve.
      {/if}
    </p>
  {/snippet}
</Async>

<style>
  .memory {
    font: var(--font-title);
  }
  .bar {
    border-radius: var(--radius);
    overflow: hidden;
    background: var(--line);
  }
  .bar div {
    height: 8px;
    background: var(--accent);
  }
</style>
