<!-- @component Adds a tag to some samples or records, or takes one off. -->
<script lang="ts">
  import { counted, formatCount } from '../../core/base/wording.ts';
  import { LONGEST_TAG } from '../../core/workbench/model.ts';
  import Dialog from '../shared/Dialog.svelte';
  import ErrorNote from '../shared/ErrorNote.svelte';
  import { Loader } from '../shared/loader.svelte.ts';
  import type { Chosen } from './records.ts';

  interface Props {
    /** The dialog does not wait for it, or the first letters of a tag would be lost or taken for shortcuts. */
    choosing: Promise<Chosen>;
    onclose(): void;
  }
  const { choosing, onclose }: Props = $props();

  let typed = $state('');
  const found = new Loader(() => choosing);
  const chosen = $derived(found.value);
  const inUse = new Loader((signal) => chosen?.tags(signal));
  const error = $derived(found.error ?? inUse.error);

  async function onsubmit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const tag = typed.trim();
    await choosing.then((known) => known.tag(tag, true)).finally(onclose);
  }
</script>

<Dialog label="Tag" {onclose}>
  <h2>Tag {chosen ? counted(chosen.count, chosen.noun) : '…'}</h2>
  <form class="row" {onsubmit}>
    <input class="grow" aria-label="New tag" placeholder="New tag" maxlength={LONGEST_TAG} bind:value={typed} />
    <button class="primary" disabled={!typed.trim()}>Add tag</button>
  </form>
  {#if error}<ErrorNote {error} />{/if}
  {#if chosen}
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
    <p class="muted small">
      {chosen.noun === 'sample'
        ? 'Tags are kept in the dataset, and show in all its views.'
        : 'Tags are kept in the catalog. The files are not changed.'}
    </p>
  {/if}
</Dialog>
