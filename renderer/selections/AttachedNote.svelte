<!-- @component Says that an attachment is out of step with its dataset, and whether the filter still reaches it. -->
<script lang="ts">
  import type { Attached } from './attached.svelte.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { plain, plainLine } from '../state/wording.ts';

  const { attached }: { attached: Attached } = $props();

  const { scope, state, item } = $derived(attached);
  const trouble = $derived(
    state.error ? `cannot be held against its dataset: ${plainLine(state.error)}` : state.value?.trouble,
  );
</script>

{#if scope && trouble}
  <section class="toolbar small" aria-label="Out of step">
    <p class="grow">
      <span>▲ {item.name} {plain(trouble)}.</span>
      {#if !state.value?.isLinked}The dataset’s filter, selection and tags do not apply here.{/if}
    </p>
    <button class="quiet" onclick={() => navigation.openTab(scope.path, 'health')}>See Health</button>
  </section>
{/if}

<style>
  section {
    background: var(--panel);
  }
  span {
    color: var(--warn);
  }
</style>
