<!-- @component A view of a dataset that has nothing to show yet, with the one action that fills it. -->
<script lang="ts">
  import DatasetFrame from '../datasets/DatasetFrame.svelte';
  import Empty from '../shared/Empty.svelte';
  import { navigation } from '../state/navigation.svelte.ts';
  import { scopeAt } from '../state/scope.svelte.ts';
  import type { ViewProps } from '../views/view.ts';

  const { item }: ViewProps = $props();

  const { path } = $derived(item);
  const where = $derived(scopeAt(path).where);
  const FILLERS: Record<string, () => [message: string, label: string, operation: string, input: object]> = {
    map: () => ['A map is drawn from vectors.', 'Draw a map', 'map', { source: path }],
  };
  const [message, label, operation, input] = $derived(
    FILLERS[(navigation.route.view === 'dataset' && navigation.route.tab) || 'map'](),
  );
</script>

<DatasetFrame {item} ownsPrimary>
  <Empty {message}>
    <button class="primary" onclick={() => navigation.openForm(operation, { ...input })}>{label}</button>
  </Empty>
</DatasetFrame>
