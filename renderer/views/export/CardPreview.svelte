<!-- @component The card that the export would write, as the form is filled in. -->
<script lang="ts">
  import { formatBytes } from '../../../core/base/wording.ts';
  import type { OperationInput } from '../../../core/operations/table.ts';
  import type { Form } from '../../forms/form.svelte.ts';
  import Async from '../../shared/Async.svelte';
  import CopyButton from '../../shared/CopyButton.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import Card from './Card.svelte';

  const { form }: { form: Form } = $props();

  /** A preview reads the DBs, so it waits for a pause in the typing. */
  const PAUSE_MS = 150;
  const preview = new Loader((signal) => {
    const { force: _force, ...input } = form.input;
    if (!input.paths) return undefined;
    return new Promise((resume) => setTimeout(resume, PAUSE_MS)).then(() =>
      query('lookup export', input as OperationInput<'lookup export'>, signal),
    );
  });
</script>

{#if !form.input.paths}<Empty message="Tick what goes in, and its dataset card appears here." />{/if}
<Async loader={preview}>
  {#snippet children({ card, sourceBytes })}
    <div class="row">
      <span class="grow muted small">README.md · from {formatBytes(sourceBytes)} on disk</span>
      <CopyButton label="Copy Markdown" text={card} />
    </div>
    <Card markdown={card} />
  {/snippet}
</Async>
