<!-- @component Stands in for the form of `dataset export`, and goes on to the dataset's Export tab. -->
<script lang="ts" module>
  import { navigation, type FormRoute } from '../state/navigation.svelte.ts';
  import { scopeAt } from '../state/scope.svelte.ts';
  import { setting } from '../state/settings.ts';
  import { workbench } from '../state/workbench.svelte.ts';

  /** An earlier job, or a filter that is not the dataset's, keeps the plain form, which shows exactly that. */
  export function leadsToExportTab({ operation, input: { dataset, where }, job }: FormRoute): boolean {
    if (operation !== 'dataset export' || job !== undefined || typeof dataset !== 'string') return false;
    return workbench.item(dataset)?.kind === 'dataset' && (!where || where === scopeAt(dataset).where);
  }
</script>

<script lang="ts">
  import { onMount } from 'svelte';

  const { dataset: path }: { dataset: string } = $props();

  onMount(() => navigation.replace({ view: 'dataset', path, tab: 'export' }, setting(`view:${path}`)));
</script>
