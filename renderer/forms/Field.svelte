<!-- @component One input of an operation, with the control that its type calls for, and what is wrong with it. -->
<script lang="ts">
  import type { FieldSpec } from '../../core/operations/spec.ts';
  import Switch from '../shared/Switch.svelte';
  import { isRemote } from '../state/system.ts';
  import type { Form } from './form.svelte.ts';
  import PathLabel from './PathLabel.svelte';
  import PathPicker from './PathPicker.svelte';
  import Problem from './Problem.svelte';

  const { form, field }: { form: Form; field: FieldSpec } = $props();
  const id = $props.id();

  const { name, choices = [], choiceNames = [] } = $derived(field);
  const { values } = $derived(form.entries);
  const value = $derived(values[name]);
  const problem = $derived(form.problems.find((each) => each.field === name));
  const isNumeric = $derived(field.type === 'number' || field.type === 'integer');
  const hasRows = $derived(field.list && !isNumeric);
  const isSwitch = $derived(choices.length === 2 && field.default !== undefined);

  function place(paths: string[], texts: string[], index: number): void {
    values[name] = texts.toSpliced(index, 1, ...paths);
  }
</script>

<div
  class={['field', { wide: field.role || hasRows || isSwitch || name === 'where' || name === 'description' }]}
  data-takes={field.role?.startsWith('input') ? name : undefined}
>
  {#if typeof value === 'boolean'}
    <label class="row check">
      <input
        type="checkbox"
        aria-describedby="{id}-help"
        bind:checked={() => value === true, (on) => (values[name] = on)}
      />
      {field.label}
    </label>
  {:else if isSwitch}
    <strong>{field.label}</strong>
    <div class="row">
      <Switch
        label={field.label}
        choices={choiceNames}
        bind:value={
          () => choiceNames[choices.indexOf(String(value))],
          (title) => (values[name] = [choices[choiceNames.indexOf(title)]])
        }
      />
    </div>
  {:else}
    {const texts = $derived(value)}
    <div class="row heading">
      <label class="grow" for="{id}-0">{field.label}</label>
      {#if hasRows && texts.at(-1)}
        <button type="button" class="quiet small" onclick={() => (values[name] = [...texts, ''])}>Add another</button>
      {/if}
    </div>
    {#each texts as text, index (index)}
      {const common = $derived({
        id: `${id}-${index}`,
        'aria-required': field.required && index === 0,
        'aria-invalid': problem !== undefined,
        'aria-describedby': `${id}-help`,
        'aria-label': index > 0 ? `${field.label} ${index + 1}` : undefined,
      })}
      <div class="row">
        {#if field.choices}
          <select class="grow" {...common} bind:value={() => text, (chosen) => place([chosen], texts, index)}>
            {#if field.default === undefined}<option value="">
                {field.required ? 'Choose…' : field.defaultText}
              </option>{/if}
            {#each choices as choice, at (choice)}<option value={choice}>{choiceNames[at]}</option>{/each}
          </select>
        {:else}
          <div class="grow box" title={field.role && text}>
            <input
              {...common}
              spellcheck="false"
              placeholder={field.defaultText ??
                (field.role === 'input'
                  ? field.required || field.positional
                    ? isRemote
                      ? 'Choose, or type a path'
                      : 'Choose, or drop here'
                    : 'Optional'
                  : undefined)}
              bind:value={() => text, (typed) => place([typed], texts, index)}
            />
            {#if field.role && text}<PathLabel path={text} isInput={field.role !== 'output'} />{/if}
          </div>
        {/if}
        {#if texts.length > 1}
          <button type="button" aria-label="Remove this one" title="Remove" onclick={() => place([], texts, index)}>
            ✕
          </button>
        {/if}
        {#if field.role}<PathPicker
            {field}
            dataset={form.dataset}
            onpick={(paths) => place(paths, texts, index)}
          />{/if}
      </div>
    {/each}
  {/if}
  <div id="{id}-help" class={{ indented: typeof value === 'boolean' }} aria-live="polite">
    {#if problem}
      <Problem {form} {problem} />
    {:else if form.review.existing?.field === name}
      <p class="small warn">▲ This exists already. You are asked before it is replaced.</p>
    {:else if field.help}
      <p class="muted small">{field.help}</p>
    {/if}
  </div>
</div>

<style>
  .field {
    display: flex;
    flex-direction: column;
    gap: 4px;
    min-width: 0;
  }
  .field:only-child:not(.wide) > .row {
    max-width: 220px;
  }
  .wide,
  .field:only-child,
  .field:has(.check) {
    grid-column: 1 / -1;
  }
  .field:has(.check) {
    gap: 0;
  }
  .heading label {
    font-weight: 600;
  }
  .heading button {
    margin: -2px 0;
  }
  .box {
    position: relative;
  }
  .box input {
    width: 100%;
  }
  .row [aria-invalid='true'] {
    border-color: var(--danger);
    outline-color: var(--danger);
  }
  .check {
    align-self: start;
  }
  [type='checkbox'] {
    margin: 0;
  }
  .indented {
    padding-left: 21px;
  }
  .warn {
    color: var(--warn);
  }
</style>
