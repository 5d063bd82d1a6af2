<!-- @component A slider with a typed field. Shift and an arrow step by ten. -->
<script lang="ts">
  import NumberField from './NumberField.svelte';

  interface Props {
    label: string;
    value: number;
    min?: number;
    max: number;
    /** The typed field may go further than the slider. */
    typedMax?: number;
    step?: number;
  }
  let { label, value = $bindable(), min = 0, max, typedMax = max, step = 1 }: Props = $props();

  const DIRECTIONS: Record<string, number | undefined> = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };
  const id = $props.id();

  function onkeydown(event: KeyboardEvent): void {
    const direction = DIRECTIONS[event.key];
    if (!event.shiftKey || !direction) return;
    event.preventDefault();
    value = Math.max(min, Math.min(max, Number((value + direction * step * 10).toFixed(6))));
  }
</script>

<div class="row small">
  <label class="muted" for={id}>{label}</label>
  <input
    class="grow"
    type="range"
    {id}
    {min}
    {max}
    {step}
    {value}
    {onkeydown}
    oninput={({ currentTarget }) => (value = currentTarget.valueAsNumber)}
  />
  <NumberField
    label="{label}, typed"
    {value}
    {min}
    max={typedMax}
    {step}
    onchange={(typed) => (value = typed ?? value)}
  />
</div>

<style>
  label {
    flex: 0 0 var(--slider-label-width, auto);
  }
  input[type='range'] {
    height: 24px;
    margin: 0;
    padding: 0;
    border: 0;
    background: none;
  }
</style>
