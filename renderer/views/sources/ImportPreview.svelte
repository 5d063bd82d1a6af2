<!-- @component The panel of the `text build` form: its first file, as the build will read it. -->
<script lang="ts">
  import type { OperationInput } from '../../../core/operations/table.ts';
  import Figures from '../../forms/Figures.svelte';
  import type { Form } from '../../forms/form.svelte.ts';
  import Empty from '../../shared/Empty.svelte';
  import TablePreview from './TablePreview.svelte';

  const { form }: { form: Form } = $props();

  // Each is derived alone, so that typing in another field does not read the file again.
  const { files, task, textField, imageField, idField, targetField } = $derived(
    form.input as Partial<OperationInput<'text build'>>,
  );
  const file = $derived(files?.[0]);
  const choice = $derived({ textField, imageField, idField, targetField });
</script>

{#if form.itemIn('files')?.kind === 'dataset'}
  <Figures {form} />
{:else if file && !form.review.problems.some(({ field }) => field === 'files')}
  <TablePreview {file} {task} {choice} onchoose={(change) => form.set(change)} />
{:else}
  <Empty message="Choose a file of annotations to see its first rows and map its columns." />
{/if}
