<!-- @component Which columns the list of texts has. -->
<script lang="ts" module>
  export interface Columns {
    photo: boolean;
    id: boolean;
    /** Fields of the record, and of its sample. */
    record: string[];
    sample: string[];
  }
</script>

<script lang="ts">
  interface Props {
    columns: Columns;
    hasPhotos: boolean;
    fields: Pick<Columns, 'record' | 'sample'>;
  }
  let { columns = $bindable(), hasPhotos, fields }: Props = $props();

  const HEADINGS = { record: 'Of the text', sample: 'Of its sample' };

  function choose(group: 'record' | 'sample', name: string, isShown: boolean): void {
    const others = columns[group].filter((other) => other !== name);
    columns = { ...columns, [group]: isShown ? [...others, name] : others };
  }
</script>

<div class="list">
  <h3>Columns</h3>
  {#if hasPhotos}
    <label class="row">
      <input type="checkbox" bind:checked={() => columns.photo, (photo) => (columns = { ...columns, photo })} />Photo
    </label>
  {/if}
  <label class="row">
    <input type="checkbox" bind:checked={() => columns.id, (id) => (columns = { ...columns, id })} />Id
  </label>
  {#each ['record', 'sample'] as const as group (group)}
    {#if fields[group].length > 0}<h3>{HEADINGS[group]}</h3>{/if}
    {#each fields[group] as name (name)}
      <label class="row">
        <input
          type="checkbox"
          bind:checked={() => columns[group].includes(name), (isShown) => choose(group, name, isShown)}
        />
        <span class="clip">{name}</span>
      </label>
    {/each}
  {/each}
</div>

<style>
  label {
    min-height: 24px;
  }
  h3 {
    margin: 8px 0 2px;
  }
</style>
