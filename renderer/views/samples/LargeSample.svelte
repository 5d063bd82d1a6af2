<!-- @component One sample over the whole window. It is no `dialog` element, since the window's single keys act in it. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import { uprightSize } from '../../../core/tools/browsing/photo-shape.ts';
  import { LEFT_OUT_TAG } from '../../../core/workbench/model.ts';
  import { chosenSamples } from '../../selections/chosen.ts';
  import type { Chosen } from '../../selections/records.ts';
  import TagDialog from '../../selections/TagDialog.svelte';
  import Async from '../../shared/Async.svelte';
  import Empty from '../../shared/Empty.svelte';
  import { query } from '../../state/bridge.ts';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { withSelection } from '../../state/in-turn.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import { saveSetting, setting } from '../../state/settings.ts';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import PhotoStrip from './PhotoStrip.svelte';
  import { sampleLoader } from './sample-loader.ts';
  import SampleFacts from './SampleFacts.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';
  import ZoomStage from './ZoomStage.svelte';

  interface Props {
    /** The dataset. */
    path: string;
    id: string;
    /** In the list that `onstep` walks, from 0. */
    place?: { index: number; total: number };
    onstep?(by: number): void;
    onclose(): void;
  }
  const { path, id, place, onstep, onclose }: Props = $props();

  const ZOOM_STEP = 1.5;
  const PAN_PX = 80;

  const loader = sampleLoader(() => ({ path, id }));
  const sample = $derived(loader.value);
  const shownId = $derived(sample?.id);
  let photo = $derived((void shownId, 0));
  let natural = $state.raw<[number, number]>();
  let stage = $state<ZoomStage>();
  let lit = $state<string>();
  let showsBoxes = $state(setting<boolean>('large-boxes') ?? true);
  let tagging = $state.raw<Promise<Chosen>>();

  const leaveLabel = $derived(sample?.tags.includes(LEFT_OUT_TAG) ? 'Keep in exports' : 'Leave out of exports');

  offerHidingBoxes();
  // They take the place of the selection bar's, so that the keys act on the sample in sight.
  offerCommands(() => [
    { id: 'selection-tag', title: 'Tag this sample…', shortcut: 'T', menu: 'Edit', run: tag },
    { id: 'selection-leave-out', title: leaveLabel, shortcut: 'X', menu: 'Edit', run: leaveOut },
  ]);

  function tag(): void {
    tagging = withSelection(() => chosenSamples(scopeAt(path), { ids: [id] }, 1));
  }

  /** Its tags are asked for, since a quick X may come before the sample is shown. */
  async function leaveOut(): Promise<void> {
    const shown = await withSelection(() => ({ path, id }));
    const { tags } = await query('lookup sample', shown);
    await scopeAt(shown.path).tag(LEFT_OUT_TAG, { ids: [shown.id] }, !tags.includes(LEFT_OUT_TAG));
  }

  function toggleBoxes(): void {
    saveSetting('large-boxes', (showsBoxes = !showsBoxes));
  }

  function turn(by: number): void {
    photo = Math.max(0, Math.min((sample?.photos.length ?? 1) - 1, photo + by));
  }

  function onkeydown(event: KeyboardEvent): void {
    const { key, shiftKey, ctrlKey, metaKey, altKey } = event;
    const target = event.target as Element;
    if (ctrlKey || metaKey || altKey || target.closest('dialog')) return;
    const pan = (right: number, down: number): void => stage?.panBy(right * PAN_PX, down * PAN_PX);
    // Up and down scroll the texts while those have the focus.
    const isReading = target.closest('aside') !== null;
    const actions: Record<string, (() => unknown) | false | undefined> = {
      Escape: onclose,
      Enter: target === event.currentTarget && onclose,
      ArrowLeft: () => (shiftKey ? pan(1, 0) : onstep?.(-1)),
      ArrowRight: () => (shiftKey ? pan(-1, 0) : onstep?.(1)),
      ArrowUp: !isReading && (() => (shiftKey ? pan(0, 1) : turn(-1))),
      ArrowDown: !isReading && (() => (shiftKey ? pan(0, -1) : turn(1))),
      '+': () => stage?.zoomBy(ZOOM_STEP),
      '=': () => stage?.zoomBy(ZOOM_STEP),
      '-': () => stage?.zoomBy(1 / ZOOM_STEP),
      0: () => stage?.zoomBy(0),
      b: toggleBoxes,
    };
    const action = actions[key];
    if (!action) return;
    event.preventDefault();
    event.stopPropagation();
    action();
  }

  /** What it covers can be reached neither by Tab nor by a screen reader. Dialogs still open over it. */
  function cover(layer: HTMLElement): () => void {
    const opener = document.activeElement as HTMLElement | null;
    const keepFocus = ({ target }: FocusEvent): void => {
      if (!layer.contains(target as Node) && !(target as Element).closest('dialog, [role=status]')) layer.focus();
    };
    layer.showPopover();
    layer.focus();
    document.addEventListener('focusin', keepFocus);
    return () => {
      document.removeEventListener('focusin', keepFocus);
      opener?.focus();
    };
  }
</script>

<div
  class="layer"
  popover="manual"
  role="dialog"
  aria-modal="true"
  aria-label="Large view"
  tabindex="-1"
  {onkeydown}
  {@attach cover}
>
  <div class="toolbar">
    <button title="Esc" onclick={onclose}>Back</button>
    {#if onstep}
      <button aria-label="Previous" title="Previous (←)" onclick={() => onstep(-1)}>‹</button>
      <button aria-label="Next" title="Next (→)" onclick={() => onstep(1)}>›</button>
    {/if}
    <span class="grow muted small" data-place>
      {#if place}{formatCount(Math.min(place.index + 1, place.total))} of {formatCount(place.total)} samples{/if}
    </span>
    <button class="quiet" title="T" onclick={tag}>Tag…</button>
    <button class="quiet" title="X" onclick={leaveOut}>{leaveLabel}</button>
    {#if sample?.boxes.length}
      <label class="row" title="B, or hold H">
        <input type="checkbox" checked={showsBoxes} onchange={toggleBoxes} />Boxes
      </label>
    {/if}
    {#if stage}
      <button aria-label="Zoom out" title="Zoom out (-)" onclick={() => stage?.zoomBy(1 / ZOOM_STEP)}>−</button>
      <button class="scale" title="Fit (0)" onclick={() => stage?.zoomBy(0)}>{Math.round(stage.scale() * 100)}%</button>
      <button aria-label="Zoom in" title="Zoom in (+)" onclick={() => stage?.zoomBy(ZOOM_STEP)}>+</button>
    {/if}
  </div>
  <div class="stack photos">
    {#if sample && sample.photos.length > 0}
      {#key `${photo} ${sample.id}`}
        <ZoomStage bind:this={stage} {natural}>
          {#snippet children(size)}
            <SamplePhoto
              {path}
              id={sample.id}
              {photo}
              {size}
              {lit}
              boxes={showsBoxes ? sample.boxes : []}
              labelled
              onshape={(shape) => (natural = uprightSize(shape))}
            />
          {/snippet}
        </ZoomStage>
      {/key}
      <PhotoStrip {path} {sample} bind:photo />
    {:else if sample}
      <Empty message="This sample has no photo." />
    {/if}
  </div>
  <!-- svelte-ignore a11y_no_noninteractive_tabindex (it scrolls, so the keyboard must reach it) -->
  <aside class="page" aria-label="Sample" tabindex="0">
    <Async {loader}>
      {#snippet children(whole)}<SampleFacts sample={whole} bind:lit />{/snippet}
    </Async>
  </aside>
</div>
{#if tagging}<TagDialog choosing={tagging} onclose={() => (tagging = undefined)} />{/if}

<style>
  .layer {
    display: grid;
    grid-template: auto minmax(0, 1fr) / minmax(0, 1fr) clamp(240px, 28vw, 440px);
    width: 100vw;
    height: 100vh;
    padding: 0;
    border: 0;
    outline: none;
    background: var(--bg);
    color: inherit;
  }
  .toolbar {
    grid-column: 1 / -1;
    padding-block: 8px;
  }
  .toolbar label {
    gap: 2px;
    margin-right: 8px;
  }
  .scale {
    min-width: 64px;
  }
  .photos {
    padding: 8px;
  }
  aside {
    gap: 16px;
    border-left: 1px solid var(--line);
    background: var(--panel);
  }
</style>
