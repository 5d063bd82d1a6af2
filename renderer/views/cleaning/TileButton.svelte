<!-- @component One sample outside a grid. A click selects it, and Enter or a double click opens it large. -->
<script lang="ts">
  import type { SampleCard } from '../../../core/tools/browsing/sample-pages.ts';
  import SampleTile from '../samples/SampleTile.svelte';

  interface Props {
    path: string;
    sample: SampleCard;
    isSelected: boolean;
    onselect(): void;
    onopen(): void;
  }
  const { path, sample, isSelected, onselect, onopen }: Props = $props();

  function onkeydown(event: KeyboardEvent): void {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    onopen();
  }
</script>

<button class="plain" aria-pressed={isSelected} onclick={onselect} ondblclick={onopen} {onkeydown}>
  <SampleTile {path} sample={{ ...sample, finding: undefined }} />
</button>

<style>
  button.plain {
    display: block;
    width: 100%;
    height: 156px;
  }
  button[aria-pressed='true'] {
    background: var(--selected);
    box-shadow: inset 0 0 0 2px var(--accent);
  }
</style>
