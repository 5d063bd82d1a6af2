<!-- @component Splits, order and sizes, folded under a line that says what they are set to. -->
<script lang="ts">
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import NumberField from '../../shared/NumberField.svelte';
  import Switch from '../../shared/Switch.svelte';
  import { DEFAULT_CHOICES, summaryOf, type ExportChoices } from './choices.ts';

  interface Props {
    choices: ExportChoices;
    description: DatasetDescription;
    change(changed: Partial<ExportChoices>): void;
  }
  const { choices, description, change }: Props = $props();

  type NumberName = 'validation' | 'test' | 'seed' | 'shardSamples' | 'fileMebibytes';

  const fields = $derived(
    description.fields.filter(({ type }) => ['text', 'integer', 'boolean'].includes(type)).map(({ name }) => name),
  );

  function setSplits(splits: ExportChoices['splits']): void {
    change({ splits, splitBy: choices.splitBy || (fields.find((name) => name === 'split') ?? '') });
  }
</script>

{#snippet number(name: NumberName, label: string, min: number, max?: number)}
  <NumberField
    {label}
    {min}
    {max}
    value={choices[name]}
    onchange={(value) => change({ [name]: value ?? DEFAULT_CHOICES[name] })}
  />
{/snippet}

<details>
  <summary>Options: {summaryOf(choices)}</summary>
  <div class="options">
    <span>Splits</span>
    <div class="row">
      <Switch
        label="Splits"
        choices={['None', 'At random', 'By a field']}
        bind:value={() => choices.splits, setSplits}
      />
      {#if choices.splits === 'By a field'}
        <select
          aria-label="Field of the splits"
          value={choices.splitBy}
          onchange={({ currentTarget }) => change({ splitBy: currentTarget.value })}
        >
          {#each fields as name (name)}<option>{name}</option>{/each}
        </select>
      {/if}
    </div>
    {#if choices.splits === 'At random'}
      <span></span>
      <div class="row">
        {@render number('validation', 'Percent for validation', 0, 99)} % validation
        {@render number('test', 'Percent for test', 0, 99)} % test
        <span class="muted small">Copies of a photo stay in one split.</span>
      </div>
    {/if}
    <span>Order</span>
    <div class="row">
      <label class="row">
        <input
          type="checkbox"
          checked={choices.shuffle}
          onchange={() => change({ shuffle: !choices.shuffle })}
        />Shuffle
      </label>
    </div>
    {#if choices.shuffle || choices.splits === 'At random'}
      <span>Seed</span>
      <div class="row">{@render number('seed', 'Seed', 0, 2 ** 32 - 1)}</div>
    {/if}
    {#if choices.format === 'webdataset'}
      <span>Shard size</span>
      <div class="row">{@render number('shardSamples', 'Samples in a shard', 1)} samples at most</div>
    {:else if choices.format === 'parquet'}
      <span>File size</span>
      <div class="row">{@render number('fileMebibytes', 'MiB in a file', 1)} MiB at most</div>
    {:else if choices.format === 'conversations'}
      <label for="export-prompt">Question</label>
      <input
        id="export-prompt"
        placeholder="For captions: Describe the image."
        bind:value={() => choices.prompt, (prompt) => change({ prompt })}
      />
    {/if}
    <label for="export-licence">Licence</label>
    <input
      id="export-licence"
      placeholder="For the card, such as cc-by-4.0"
      bind:value={() => choices.license, (license) => change({ license })}
    />
  </div>
</details>

<style>
  .options {
    display: grid;
    grid-template-columns: max-content minmax(0, 1fr);
    align-items: center;
    gap: 8px 16px;
    padding: 8px 0 0 14px;
  }
  .row {
    flex-wrap: wrap;
  }
  .options > input {
    max-width: 320px;
  }
  input[type='checkbox'] {
    margin: 0;
  }
</style>
