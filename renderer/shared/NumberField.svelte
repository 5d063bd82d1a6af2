<!-- @component A small typed number. It reports on Enter, on leaving and on each step, so never half a number. -->
<script lang="ts">
  interface Props {
    label: string;
    value: number | undefined;
    placeholder?: number;
    min?: number;
    max?: number;
    step?: number;
    /** Given undefined for an emptied field. */
    onchange(value: number | undefined): void;
  }
  const { label, value, placeholder, min = 0, max = Infinity, step = 1, onchange }: Props = $props();

  function report({ currentTarget: input }: Event & { currentTarget: HTMLInputElement }): void {
    const typed = step < 1 ? input.valueAsNumber : Math.round(input.valueAsNumber);
    onchange(Number.isNaN(typed) ? undefined : Math.max(min, Math.min(max, typed)));
    // The owner may have refused or clamped the number.
    input.value = String(value ?? '');
  }
</script>

<input
  type="number"
  aria-label={label}
  placeholder={String(placeholder ?? '')}
  max={max === Infinity ? undefined : max}
  {min}
  {step}
  {value}
  onchange={report}
/>

<style>
  input[type='number'] {
    flex: none;
    width: 56px;
    height: 24px;
    padding: 0 4px;
    text-align: right;
  }
  input::-webkit-inner-spin-button {
    display: none;
  }
</style>
