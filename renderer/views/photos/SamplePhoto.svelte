<!-- @component A sample's photo, or why there is none. It fits the space that it is given, which needs a height. -->
<script lang="ts">
  import { sizeFor, uprightSize, type Corners, type PhotoShape } from '../../../core/tools/browsing/photo-shape.ts';
  import type { SampleBox } from '../../../core/tools/browsing/sample-pages.ts';
  import { overlay } from './boxes.svelte.ts';
  import { loadPhoto } from './load-photo.ts';
  import SampleBoxes from './SampleBoxes.svelte';

  interface Props {
    /** The dataset. */
    path: string;
    id: string;
    /** Its position in the sample. */
    photo?: number;
    /** About how many pixels its longer side takes on the screen. */
    size?: number;
    /** The sample's own. Those of its other photos are passed over. */
    boxes?: readonly SampleBox[];
    labelled?: boolean;
    /** The label whose boxes stand out. */
    lit?: string;
    /** The part to show, in fractions of the upright photo. */
    crop?: Corners;
    onshape?(shape: PhotoShape): void;
  }
  const { path, id, photo = 0, size = 256, boxes = [], labelled = false, lit, crop, onshape }: Props = $props();

  const [x1, y1, x2, y2] = $derived(crop ?? [0, 0, 1, 1]);
  const [across, down] = $derived([Math.max(0.01, x2 - x1), Math.max(0.01, y2 - y1)]);
  const wanted = $derived(
    sizeFor(Math.min(crop ? 1024 : Infinity, (size * devicePixelRatio) / Math.max(across, down))),
  );
  const subject = $derived(JSON.stringify([path, id, photo]));
  /** It stays while a sharper copy of the same photo loads. */
  let loaded = $state.raw<{ subject: string; src?: string; shape?: PhotoShape; error?: string }>();
  const shown = $derived(loaded?.subject === subject ? loaded : undefined);

  $effect(() => {
    const [request, asked] = [new AbortController(), subject];
    const [path, id, photo] = JSON.parse(asked) as [string, string, number];
    loadPhoto({ path, id, photo, size: wanted }, request.signal).then(
      ({ file, shape }) => {
        if (request.signal.aborted) return;
        loaded = { subject: asked, src: URL.createObjectURL(file), shape };
        onshape?.(shape);
      },
      ({ message }: Error) => request.signal.aborted || (loaded = { subject: asked, error: message }),
    );
    return () => request.abort();
  });
  $effect(() => {
    const src = loaded?.src;
    return () => src && URL.revokeObjectURL(src);
  });

  function onerror(): void {
    loaded = { subject, error: 'it is damaged' };
  }
</script>

<div class="space">
  {#if shown?.shape}
    {const [width, height] = $derived(uprightSize(shown.shape))}
    <div class="frame" style:--aspect={(width * across) / (height * down)}>
      <div
        class="whole"
        style:inset="{(-y1 / down) * 100}% auto auto {(-x1 / across) * 100}%"
        style:width="{100 / across}%"
        style:height="{100 / down}%"
      >
        <img src={shown.src} alt="" draggable="false" {onerror} />
        {#if boxes.length > 0 && !overlay.hidden}
          <SampleBoxes boxes={boxes.filter((box) => box.photo === photo)} shape={shown.shape} {labelled} {lit} />
        {/if}
      </div>
    </div>
  {:else if shown}
    <p class="muted small" title={shown.error}>No photo<span>: {shown.error}</span></p>
  {:else}
    <span data-awaiting-photo></span>
  {/if}
</div>

<style>
  .space {
    display: grid;
    flex: 1;
    place-content: center;
    width: 100%;
    height: 100%;
    min-height: 0;
    overflow: hidden;
    container-type: size;
  }
  .frame {
    position: relative;
    width: min(100cqw, 100cqh * var(--aspect));
    aspect-ratio: var(--aspect);
    overflow: hidden;
    isolation: isolate;
  }
  .whole,
  img {
    position: absolute;
  }
  img {
    width: 100%;
    height: 100%;
  }
  p {
    padding: 8px;
    overflow-wrap: anywhere;
    text-align: center;
  }
  @container (height < 160px) {
    p span {
      display: none;
    }
  }
</style>
