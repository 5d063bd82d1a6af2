<!-- @component Asks an index by id, and one that knows its model by text or by a photo, picked or dropped. -->
<script lang="ts">
  import type { Question } from '../../../core/tools/browsing/neighbours.ts';
  import { bridge } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { previewOf } from './query-photo.ts';

  interface Props {
    index: string;
    hasModel: boolean;
    readsText: boolean;
    question: Question;
    onask(question: Question, preview?: string): void;
  }
  const { index, hasModel, readsText, question, onask }: Props = $props();

  let by = $derived(readsText ? 'text' : 'id');
  let typed = $derived((by === 'text' ? question.text : question.id) ?? '');
  let field = $state<HTMLInputElement>();
  let picker = $state<HTMLInputElement>();

  offerCommands(() => [
    { id: 'find', title: 'Search the index', shortcut: 'Mod+F', menu: 'Edit', run: () => field?.select() },
  ]);

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    if (typed.trim()) onask({ [by]: typed.trim() });
  }

  async function askByPhoto(file: File): Promise<void> {
    onask({ image: bridge.pathOf(file) }, await previewOf(file));
  }

  function onpick({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    if (input.files?.length) void askByPhoto(input.files[0]);
    input.value = '';
  }

  function ondrop(event: DragEvent): void {
    const file = event.dataTransfer?.files[0];
    if (!hasModel || !file?.type.startsWith('image/')) return;
    event.preventDefault();
    void askByPhoto(file);
  }
</script>

<svelte:document {ondrop} />

<form class="toolbar" role="search" {onsubmit}>
  {#if readsText}
    <select aria-label="Search by" bind:value={by}>
      <option value="text">By text</option>
      <option value="id">By id</option>
    </select>
  {/if}
  <input
    class={['grow', { mono: by === 'id' }]}
    aria-label={by === 'id' ? 'Id' : 'Text'}
    placeholder={by === 'id' ? 'The id of a vector in this index' : 'Describe what to find'}
    required
    bind:this={field}
    bind:value={typed}
  />
  <button class="primary">Search</button>
  {#if hasModel}
    <button type="button" title="Or drop a photo here" onclick={() => picker?.click()}>By photo…</button>
    <input type="file" accept="image/*" hidden bind:this={picker} onchange={onpick} />
  {/if}
  <button type="button" onclick={() => navigation.openForm('index search', { index })}>By query file…</button>
</form>
