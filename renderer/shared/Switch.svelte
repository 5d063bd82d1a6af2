<!-- @component A choice among a few ways to show the same thing. -->
<script lang="ts" generics="Choice extends string">
  let { label, choices, value = $bindable() }: { label: string; choices: readonly Choice[]; value: Choice } = $props();

  const name = $props.id();
</script>

<div role="radiogroup" aria-label={label}>
  {#each choices as choice (choice)}
    <label><input type="radio" {name} checked={choice === value} onchange={() => (value = choice)} />{choice}</label>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex: none;
    height: var(--control-height);
    overflow: hidden;
    border: 1px solid var(--control);
    border-radius: var(--radius);
  }
  label {
    position: relative;
    display: flex;
    align-items: center;
    padding: 0 10px;
  }
  label + label {
    border-left: 1px solid var(--line);
  }
  label:hover {
    background: var(--hover);
  }
  label:has(:checked) {
    background: var(--selected);
    color: var(--accent);
    box-shadow: inset 0 -2px var(--accent);
  }
  label:has(:focus-visible) {
    outline: 2px solid var(--accent);
    outline-offset: -2px;
  }
  input[type='radio'] {
    position: absolute;
    inset: 0;
    width: 100%;
    height: 100%;
    margin: 0;
    opacity: 0;
    cursor: pointer;
  }
</style>
