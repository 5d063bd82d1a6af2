<!-- @component Adds a tag to some records, or takes one off. -->
<script lang="ts">
  import { counted, formatCount } from '../../core/base/wording.ts';
  import { LONGEST_TAG } from '../../core/workbench/model.ts';
  import Dialog from '../shared/Dialog.svelte';
  import { tags } from './tags.svelte.ts';

  const { path, ids, onclose }: { path: string; ids: readonly string[]; onclose(): void } = $props();

  let typed = $state('');

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    await tags.set(path, typed.trim(), ids, true);
    onclose();
  }
</script>

<Dialog label="Tag" {onclose}>
  <h2>Tag {counted(ids.length, 'record')}</h2>
  <form class="row" {onsubmit}>
    <input class="grow" aria-label="New tag" placeholder="New tag" maxlength={LONGEST_TAG} bind:value={typed} />
    <button class="primary" disabled={!typed.trim()}>Add tag</button>
  </form>
  {#each tags.all(path) as [tag, members] (tag)}
    {const count = $derived(ids.filter((id) => members.has(id)).length)}
    <label class="row">
      <input
        type="checkbox"
        checked={count === ids.length}
        indeterminate={count > 0 && count < ids.length}
        onchange={({ currentTarget }) => tags.set(path, tag, ids, currentTarget.checked)}
      />
      <span class="clip grow">{tag}</span>
      <span class="muted small">{formatCount(count)} of these</span>
    </label>
  {/each}
  <p class="muted small">Tags are kept in the catalog. The dataset is not changed.</p>
</Dialog>
