<!-- @component What each colour means. A click selects that colour's points. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { LegendEntry } from '../../../core/tools/browsing/map/colouring.ts';
  import { coloursOf } from './inks.ts';

  interface Props {
    entries: LegendEntry[];
    /** For each entry: whether all its points are selected. */
    chosen: boolean[];
    busy: boolean;
    onchoose(code: number, adds: boolean): void;
  }
  const { entries, chosen, busy, onchoose }: Props = $props();

  const colours = $derived(coloursOf(entries));
</script>

<div class="small" role="group" aria-label="Legend" aria-busy={busy}>
  {#each entries as { label, count }, code (code)}
    {#if count > 0}
      <button
        aria-pressed={chosen[code] ?? false}
        title="Select “{label}”. With Shift, add it to the selection"
        onclick={({ shiftKey, ctrlKey, metaKey }) => onchoose(code, shiftKey || ctrlKey || metaKey)}
      >
        <i style:background={colours[code]}></i><span class="clip">{label}</span>
        <span class="muted">{formatCount(count)}</span>
      </button>
    {/if}
  {/each}
</div>

<style>
  /* Its height is fixed, so that the map stays put when the colouring changes. */
  div {
    display: flex;
    flex: none;
    flex-wrap: wrap;
    align-content: start;
    height: 57px;
    padding: 4px 10px;
    overflow-y: auto;
    border-top: 1px solid var(--line);
  }
  [aria-busy='true'] {
    opacity: 0.6;
    transition: opacity 0s 200ms;
  }
  button {
    display: flex;
    align-items: center;
    gap: 5px;
    max-width: 220px;
    height: 24px;
    padding: 0 6px;
    border: 0;
  }
  button:not(:hover) {
    background: none;
  }
  button[aria-pressed='true'] {
    background: var(--selected);
    box-shadow: inset 0 0 0 1px var(--accent);
  }
  i {
    flex: none;
    width: 10px;
    height: 10px;
    border-radius: 50%;
  }
</style>
