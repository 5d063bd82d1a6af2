<!-- @component Corrects the columns and the photo folder that were chosen for a source. -->
<script lang="ts">
  import { untrack } from 'svelte';
  import { toBoxwoodError, type ErrorData } from '../../../core/base/errors.ts';
  import type { SourceChoice } from '../../../core/tools/importing/preview.ts';
  import type { Origin } from '../../../core/workbench/model.ts';
  import Dialog from '../../shared/Dialog.svelte';
  import ErrorNote from '../../shared/ErrorNote.svelte';
  import MiddleClip from '../../shared/MiddleClip.svelte';
  import { pickPaths } from '../../state/system.ts';

  interface Props {
    origin: Origin;
    onchoose(changes: Partial<SourceChoice>): Promise<void>;
    onclose(): void;
  }
  const { origin, onchoose, onclose }: Props = $props();

  const ROLES = [
    ['textField', 'Texts'],
    ['imageField', 'Photos'],
    ['idField', 'Ids'],
  ] as const;
  const { columns, photoFolders } = untrack(() => origin.reading) ?? {};
  let changes = $state.raw<Partial<SourceChoice>>({});
  let error = $state.raw<ErrorData>();

  async function pickPhotos(): Promise<void> {
    const [photos] = await pickPaths({ pick: 'folder', title: 'Choose the folder of photos' });
    if (photos) changes = { ...changes, photos };
  }

  function onsubmit(event: SubmitEvent): void {
    event.preventDefault();
    onchoose(changes).then(onclose, (thrown) => (error = toBoxwoodError(thrown).toData()));
  }
</script>

<Dialog label="How the source is read" {onclose}>
  <form class="stack" {onsubmit}>
    <h2>How the source is read</h2>
    {#each columns ? ROLES : [] as [role, label] (role)}
      {const taken = $derived(columns?.[role])}
      <label class="row">
        <span class="name">{label} from</span>
        <select
          class="grow"
          value={taken ?? ''}
          onchange={({ currentTarget }) => (changes = { ...changes, [role]: currentTarget.value || undefined })}
        >
          {#if taken === undefined}<option value="">No column</option>{/if}
          {#each new Set([...(taken ? [taken] : []), ...(columns?.all ?? [])]) as name (name)}
            <option value={name}>{name}</option>
          {/each}
        </select>
      </label>
    {/each}
    {#if photoFolders}
      <div class="row">
        <span class="name">Photo folder</span>
        <span class="grow muted">
          <MiddleClip text={changes.photos ?? (photoFolders.join(', ') || 'None')} tail={24} />
        </span>
        <button type="button" onclick={pickPhotos}>Choose…</button>
      </div>
    {/if}
    {#if error}<ErrorNote {error} operation="dataset create" />{/if}
    <div class="row actions">
      <button type="button" onclick={onclose}>Cancel</button>
      <button class="primary" disabled={Object.keys(changes).length === 0}>Read again</button>
    </div>
  </form>
</Dialog>

<style>
  .name {
    flex: none;
    width: 96px;
  }
  .actions {
    justify-content: end;
    margin-top: 8px;
  }
</style>
