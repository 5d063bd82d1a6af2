<!-- @component The tags of a dataset, or of a loose file. Each leads to what has it. -->
<script lang="ts">
  import { counted } from '../../core/base/wording.ts';
  import { attachmentsOf } from '../../core/workbench/owners.ts';
  import { Loader } from '../shared/loader.svelte.ts';
  import Section from '../shared/Section.svelte';
  import { query } from '../state/bridge.ts';
  import { navigation } from '../state/navigation.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { nounOf } from './chosen.ts';
  import { hasTag } from './left-out.ts';
  import TagChips from './TagChips.svelte';
  import { tags } from './tags.svelte.ts';

  const { path }: { path: string } = $props();

  const item = $derived(workbench.item(path));
  const dataset = $derived(item && workbench.ownerOf(item));
  const scope = $derived(item && workbench.scopeOf(item));
  const ofSamples = new Loader((signal) => {
    void scope?.revision;
    return scope && query('lookup set tags', { path: scope.path }, signal);
  });
  const holders = $derived(dataset ? attachmentsOf(dataset, workbench.items) : item ? [item] : []);
  const rows = $derived([
    ...(ofSamples.value?.tags ?? []).map(([tag, count]) => ({
      tag,
      count: counted(count, 'sample'),
      show: () => scope?.setRule(`tag:${tag}`, { label: `tagged ${tag}`, sql: hasTag(tag) }),
    })),
    ...holders.flatMap((holder) =>
      tags.all(holder.path).map(([tag, ids]) => ({
        tag,
        count: counted(ids.size, nounOf(holder)) + (holder.path === path ? '' : ` of ${holder.name}`),
        show: () => navigation.openRecords(holder.path, { label: `Tagged ${tag}`, ids: [...ids] }),
      })),
    ),
  ]);
</script>

{#if rows.length > 0}
  <Section title="Tags">
    <div>
      {#each rows as { tag, count, show }, index (index)}
        <button class="plain row" onclick={show}>
          <TagChips names={[tag]} /><span class="muted small clip grow number">{count}</span>
        </button>
      {/each}
    </div>
  </Section>
{/if}

<style>
  button {
    width: 100%;
    min-height: 24px;
  }
</style>
