<!-- @component Offers the Python file that feeds a plan's batches to PyTorch. -->
<script lang="ts" module>
  import type { Form } from '../../forms/form.svelte.ts';
  import { call, query } from '../../state/bridge.ts';
  import { workbench } from '../../state/workbench.svelte.ts';

  const LOADER_FILE = 'boxwood_loader.py';

  /** One that is there already may have been edited, so it stays. */
  export async function writeLoader({ entries, input: { out } }: Form): Promise<void> {
    if (!entries.options.loader || typeof out !== 'string') return;
    const request = { operation: 'loader', input: { out: out.replace(/[^/]*$/, LOADER_FILE) } };
    const problems = await query('lookup form problems', request);
    if (problems.some(({ error }) => error.code === 'output-exists'))
      workbench.announce(`${LOADER_FILE} is there already`);
    else await call('jobs.submit', request);
  }
</script>

<script lang="ts">
  const { form }: { form: Form } = $props();

  const { options } = $derived(form.entries);
  const plan = $derived(form.input.out as string | undefined);
</script>

{#if plan}
  <div>
    <label class="row"><input type="checkbox" bind:checked={options.loader} />Write the Python loader beside it</label>
    <p class="muted small">
      Then <code>make_loader({JSON.stringify(plan.replace(/.*\//, ''))})</code> from {LOADER_FILE} gives these batches to
      PyTorch
    </p>
  </div>
{/if}

<style>
  input {
    margin: 0;
  }
  p {
    padding-left: 21px;
  }
</style>
