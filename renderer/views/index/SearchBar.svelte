<!-- @component Asks an index by id, and by a text or a photo if its model reads those. Its children follow. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Question } from '../../../core/tools/browsing/questions.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { photoPath } from '../../state/system.ts';
  import { workbench } from '../../state/workbench.svelte.ts';
  import { previewOf } from './query-photo.ts';

  interface Props {
    reads: readonly string[];
    question: Question;
    onask(question: Question, preview?: string): void;
    children: Snippet;
  }
  const { reads, question, onask, children }: Props = $props();

  const [readsText, readsPhotos] = $derived([reads.includes('text'), reads.includes('image')]);
  let by = $derived(readsText ? 'text' : 'id');
  let typed = $derived((by === 'text' ? question.text : (question.id ?? question.sample)) ?? '');
  let field = $state<HTMLInputElement>();
  let picker = $state<HTMLInputElement>();
  /** On its way to a server, which may take longer than the user stays. */
  let sending = $state.raw<File>();
  $effect(() => () => (sending = undefined));

  offerCommands(() => [
    { id: 'find', title: 'Search the index', shortcut: 'Mod+F', menu: 'Edit', run: () => field?.select() },
  ]);

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    sending = undefined;
    if (typed.trim()) onask({ [by]: typed.trim() });
  }

  async function askByPhoto(file: File): Promise<void> {
    sending = file;
    try {
      const [image, preview] = await Promise.all([photoPath(file), previewOf(file)]);
      if (sending === file) onask({ image }, preview);
    } catch (thrown) {
      workbench.report(thrown);
    } finally {
      if (sending === file) sending = undefined;
    }
  }

  function onpick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (input.files?.length) void askByPhoto(input.files[0]);
    input.value = '';
  }

  function ondrop(event: DragEvent): void {
    const [file, other] = event.dataTransfer?.files ?? [];
    if (other || !file?.type.startsWith('image/')) return;
    event.preventDefault();
    if (readsPhotos) void askByPhoto(file);
    else workbench.announce('This index cannot be searched by a photo.');
  }
</script>

<svelte:document {ondrop} />

<div class="toolbar">
  <form class="row grow" role="search" {onsubmit}>
    {#if readsText}
      <select aria-label="Search by" bind:value={by}>
        <option value="text">Text</option>
        <option value="id">Id</option>
      </select>
    {/if}
    <input
      class="grow"
      aria-label={by === 'id' ? 'Id' : 'Text'}
      placeholder={by === 'id' ? 'Search by id' : 'Describe what to find'}
      bind:this={field}
      bind:value={typed}
    />
    <button aria-label="Search" title="Search (Enter)">↵</button>
    {#if readsPhotos}
      <button type="button" title="Or drop a photo here" onclick={() => picker?.click()}>
        {sending ? 'Reading it…' : 'By photo…'}
      </button>
      <input type="file" accept="image/*" hidden data-takes-photo bind:this={picker} onchange={onpick} />
    {/if}
  </form>
  {@render children()}
</div>

<style>
  form {
    gap: 4px;
    min-width: 200px;
  }
  [aria-label='Search'] {
    padding: 0 8px;
  }
</style>
