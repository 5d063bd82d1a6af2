<script lang="ts">
  import type { FormatName } from '../../../core/tools/exporting/format.ts';
  import { FORMATS } from './design.ts';

  interface Props {
    value: FormatName;
    hasTexts: boolean;
    onchange(format: FormatName): void;
  }
  const { value, hasTexts, onchange }: Props = $props();

  const name = $props.id();
</script>

<div role="radiogroup" aria-label="Format">
  {#each Object.entries(FORMATS) as [format, { title, use }] (format)}
    {const disabled = $derived(format === 'conversations' && !hasTexts)}
    <label>
      <input
        type="radio"
        {name}
        {disabled}
        checked={format === value}
        onchange={() => onchange(format as FormatName)}
      />
      <strong>{title}</strong>
      <span class="muted small">{disabled ? 'Needs texts, and these samples have none' : use}</span>
    </label>
  {/each}
</div>

<style>
  div {
    display: grid;
    grid-template-columns: repeat(2, minmax(0, 1fr));
    gap: 8px;
  }
  label {
    display: grid;
    grid-template-columns: auto 1fr;
    align-content: start;
    gap: 0 8px;
    padding: 8px 12px;
    border: 1px solid var(--control);
    border-radius: var(--radius);
    cursor: pointer;
  }
  label:has(:disabled) {
    border-color: var(--line);
    color: var(--muted);
    pointer-events: none;
  }
  label:hover {
    background: var(--hover);
  }
  label:has(:checked) {
    border-color: var(--accent);
    background: var(--selected);
  }
  input[type='radio'] {
    height: 20px;
    margin: 0;
  }
  span {
    grid-column: 2;
  }
</style>
