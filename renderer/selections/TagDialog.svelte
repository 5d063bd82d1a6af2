<!-- @component Adds a tag to some samples or records, or takes one off. -->
<script lang="ts">
  import { counted, formatCount } from '../../core/base/wording.ts';
  import { LONGEST_TAG } from '../../core/workbench/model.ts';
  import Dialog from '../shared/Dialog.svelte';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import type { Chosen } from './records.ts';

  const { chosen, onclose }: { chosen: Chosen; onclose(): void } = $props();

  let typed = $state('');
  const inUse = new Loader((signal) => chosen.tags(signal));

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    await chosen.tag(typed.trim(), true).finally(onclose);
  }
</script>

<Dialog label="Tag" {onclose}>
  <h2>Tag {counted(chosen.count, chosen.noun)}</h2>
  <form class="row" {onsubmit}>
    <input class="grow" aria-label="New tag" placeholder="New tag" maxlength={LONGEST_TAG} bind:value={typed} />
    <button class="primary" disabled={!typed.trim()}>Add tag</button>
  </form>
  {#each inUse.value ?? [] as [tag, count] (tag)}
    <label class="row">
      <input
        type="checkbox"
        checked={count > 0 && count >= chosen.count}
        indeterminate={count > 0 && count < chosen.count}
        onchange={({ currentTarget }) => chosen.tag(tag, currentTarget.checked).finally(() => inUse.retry())}
      />
      <span class="clip grow">{tag}</span>
      <span class="muted small">{formatCount(count)} of these</span>
    </label>
  {/each}
  {#if inUse.error}<ErrorNote error={inUse.error} />{/if}
  <p class="muted small">
    {chosen.noun === 'sample'
      ? 'Tags are kept in the dataset, and show in all its views.'
      : 'Tags are kept in the catalog. The files are not changed.'}
  </p>
</Dialog>
