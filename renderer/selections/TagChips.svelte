<!-- @component The tags of one record, for a tile, a row or the inspector.
Give `path` and `id` for a record of any item, in a dataset or loose. Give `names` for a sample whose tags are at hand. -->
<script lang="ts">
  import type { RecordTag } from '../../core/tools/browsing/set-tags.ts';
  import { LEFT_OUT_TAG } from '../../core/workbench/model.ts';
  import { Loader } from '../shared/loader.svelte.ts';
  import { workbench } from '../state/workbench.svelte.ts';
  import { sampleTagsOf } from './record-tags.ts';
  import { tags } from './tags.svelte.ts';

  const { path = '', id = '', names }: { path?: string; id?: string; names?: readonly string[] } = $props();

  const item = $derived(names ? undefined : workbench.item(path));
  const scope = $derived(item && workbench.scopeOf(item));
  const ofSamples = new Loader(() => {
    void scope?.revision;
    const asked = id;
    return scope && sampleTagsOf(scope.path, path, id).then((found) => ({ id: asked, found }));
  });
  const shown = $derived.by((): RecordTag[] => {
    const own = names ?? tags.of(path, id);
    const others = ofSamples.value?.id === id ? ofSamples.value.found.filter(({ tag }) => !own.includes(tag)) : [];
    const all = [...own.map((tag) => ({ tag })), ...others];
    return all.sort((a, b) => Number(b.tag === LEFT_OUT_TAG) - Number(a.tag === LEFT_OUT_TAG));
  });
</script>

{#each shown as { tag, partly } (tag)}
  {const out = $derived(tag === LEFT_OUT_TAG)}
  <span
    class={['badge', 'clip', { out }]}
    title="{out ? 'Left out of exports' : `Tagged ${tag}`}{partly ? ', in some samples of this photo' : ''}"
  >
    {partly ? 'partly ' : ''}{tag}
  </span>
{/each}

<style>
  span {
    display: inline-block;
    flex: none;
    max-width: 104px;
    margin-right: 4px;
    vertical-align: top;
  }
  .out {
    background: var(--bg);
    box-shadow: inset 0 0 0 1px var(--danger);
    color: var(--danger);
  }
  .out::before {
    content: '⊘ ' / '';
  }
</style>
