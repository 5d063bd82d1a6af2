<!-- @component One input of an operation, with the control that its type calls for. -->
<script lang="ts">
  import type { FieldSpec } from '../../core/operations/spec.ts';
  import type { FormValue } from './form-values.ts';
  import PathPicker from './PathPicker.svelte';

  let { field, value = $bindable() }: { field: FieldSpec; value: FormValue } = $props();
  const id = $props.id();

  function place(paths: string[], texts: string[], index: number): void {
    value = texts.toSpliced(index, 1, ...paths);
  }
</script>

<div class={['field', { wide: field.role || (field.list && field.type === 'string') }]}>
  {#if typeof value === 'boolean'}
    <label class="row"><input type="checkbox" aria-describedby="{id}-help" bind:checked={value} />{field.label}</label>
  {:else}
    {const texts = $derived(value)}
    <div class="row">
      <label for="{id}-0">{field.label}</label>
      {#if field.required}<span class="muted small">required</span>{/if}
    </div>
    {#each texts as text, index (index)}
      {const common = $derived({
        id: `${id}-${index}`,
        required: field.required && index === 0,
        'aria-describedby': `${id}-help`,
        'aria-label': index > 0 ? `${field.label} ${index + 1}` : undefined,
      })}
      <div class="row">
        {#if field.choices}
          <select class="grow" {...common} bind:value={() => text, (chosen) => place([chosen], texts, index)}>
            {#if field.default === undefined}<option value="">–</option>{/if}
            {#each field.choices as choice (choice)}<option>{choice}</option>{/each}
          </select>
        {:else}
          <input
            class={['grow', { mono: field.role }]}
            {...common}
            placeholder={field.defaultText}
            bind:value={() => text, (typed) => place([typed], texts, index)}
          />
        {/if}
        {#if field.role}<PathPicker {field} onpick={(paths) => place(paths, texts, index)} />{/if}
        {#if texts.length > 1}
          <button type="button" aria-label="Remove this one" onclick={() => place([], texts, index)}>−</button>
        {/if}
        {#if field.list}
          <button
            type="button"
            style:visibility={index < texts.length - 1 ? 'hidden' : undefined}
            aria-label="Add another"
            title="Add another"
            onclick={() => (value = [...texts, ''])}
          >
            +
          </button>
        {/if}
      </div>
    {/each}
  {/if}
  <p id="{id}-help" class="muted small">{field.help}</p>
</div>

<style>
  .field {
    display: flex;
    flex-direction: column;
    gap: 4px;
  }
  .wide {
    grid-column: 1 / -1;
  }
  .wide .row {
    flex-wrap: wrap;
  }
  .wide input {
    min-width: 160px;
  }
  label {
    font-weight: 600;
  }
  [type='checkbox'] {
    margin: 0;
  }
</style>
