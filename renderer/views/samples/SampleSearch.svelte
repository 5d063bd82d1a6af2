<!-- @component Searches a dataset's texts as they are typed, or its ids if it has none. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import { searchRule } from '../../../core/tools/browsing/facets/facet-rules.ts';
  import SearchField from '../../shared/SearchField.svelte';
  import type { DatasetScope } from '../../state/scope.svelte.ts';

  const { scope, description }: { scope: DatasetScope; description: DatasetDescription } = $props();

  const PAUSE_MS = 120;
  /** Among more texts, the words that start with a letter or two take seconds to gather. */
  const MANY_TEXTS = 100_000;

  const { textCount } = $derived(description);
  const applied = $derived((scope.rule('words')?.value as string | undefined) ?? '');
  let typed = $derived(applied);

  $effect(() => {
    const value = typed;
    if (value === untrack(() => applied)) return;
    const timer = setTimeout(() => {
      const rule = searchRule(value, textCount > 0, textCount > MANY_TEXTS ? 3 : 1);
      scope.setRule('words', rule && { ...rule, value });
    }, PAUSE_MS);
    return () => clearTimeout(timer);
  });
</script>

<SearchField label={textCount > 0 ? 'Search the texts' : 'Search the names'} bind:value={typed} />
