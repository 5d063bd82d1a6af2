<!-- @component One image over the whole grid. The arrows walk the grid behind it. -->
<script lang="ts">
  import type { ImageSource } from '../../../core/tools/browsing/image-cards.ts';
  import Async from '../../shared/Async.svelte';
  import { Loader } from '../../shared/loader.svelte.ts';
  import { query } from '../../state/bridge.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { strongCount, type BoxFocus } from '../photos/boxes.svelte.ts';

  interface Props {
    source: ImageSource;
    key: string;
    names: readonly string[];
    focus: BoxFocus;
    onstep(by: number): void;
    onclose(): void;
  }
  const { source, key, names, focus, onstep, onclose }: Props = $props();

  const detail = new Loader((signal) => query('lookup image', { source, key }, signal));

  function onkeydown(event: KeyboardEvent): void {
    if (event.key === 'Escape') onclose();
    else if (event.key === 'ArrowLeft' || event.key === 'ArrowRight') onstep(event.key === 'ArrowLeft' ? -1 : 1);
    else return;
    event.preventDefault();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_element_interactions (keys bubble up from its buttons) -->
<section aria-label="Large image" tabindex="-1" {onkeydown} {@attach (section) => section.focus()}>
  <div class="toolbar">
    <button title="Esc" onclick={onclose}>Back to the grid</button>
    <span class="grow clip muted small">Hold H to hide the boxes</span>
    <button title="Left arrow" onclick={() => onstep(-1)}>Previous</button>
    <button title="Right arrow" onclick={() => onstep(1)}>Next</button>
  </div>
  <div class="stage">
    <Async loader={detail}>
      {#snippet children(card)}
        <BoxedPhoto {card} {focus} {names} bold={[0, strongCount(card, 12)]} labels={12} />{/snippet}
    </Async>
  </div>
</section>

<style>
  section {
    position: absolute;
    inset: 0;
    display: flex;
    flex-direction: column;
    outline: none;
    background: var(--bg);
  }
  .stage {
    display: flex;
    flex: 1;
    min-height: 0;
    padding: 16px;
  }
</style>
