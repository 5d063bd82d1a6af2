<!-- @component A value that can be ticked, with its number of samples over a bar. -->
<script lang="ts">
  import { counted, formatCount } from '../../../../core/base/wording.ts';

  interface Props {
    label: string;
    count: number;
    /** The count that fills the row. */
    most: number;
    checked: boolean;
    /** It stands for no one value. */
    isAside?: boolean;
    onchange(checked: boolean): void;
  }
  const { label, count, most, checked, isAside = false, onchange }: Props = $props();
</script>

<label class={['row', { muted: count === 0 }]} title="{label}: {counted(count, 'sample')}">
  <input type="checkbox" {checked} onchange={({ currentTarget }) => onchange(currentTarget.checked)} />
  <span class={['grow clip', { isAside }]}>{label}</span>
  <span class="muted">{formatCount(count)}</span>
  {#if count > 0 && !isAside}<i style:--share={count / most}></i>{/if}
</label>

<style>
  label {
    position: relative;
    gap: 6px;
    height: 24px;
    cursor: pointer;
  }
  label:hover {
    background: var(--hover);
  }
  input {
    margin: 0 0 0 2px;
  }
  .isAside {
    font-style: italic;
  }
  i {
    position: absolute;
    bottom: 1px;
    left: 21px;
    width: max(1px, (100% - 21px) * var(--share));
    height: 2px;
    background: var(--accent);
    opacity: 0.6;
  }
</style>
