<!-- @component A photo that fills its frame, and tells its shape. One that cannot be read leaves the frame bare. -->
<script lang="ts">
  import { photoUrl } from '../../state/bridge.ts';
  import { cachedThumbnail, thumbnailUrl } from './thumbnails.ts';

  interface Props {
    photo: string;
    /** The file itself, rather than its thumbnail. */
    sharp: boolean;
    onshape(aspect: number): void;
  }
  const { photo, sharp, onshape }: Props = $props();

  let src = $derived(sharp ? photoUrl(photo) : cachedThumbnail(photo));
  let broken = $state<string>();

  $effect(() => {
    if (sharp) return;
    const request = new AbortController();
    thumbnailUrl(photo, request.signal).then(
      (url) => request.signal.aborted || (src = url),
      () => request.signal.aborted || (broken = photo),
    );
    return () => request.abort();
  });

  function onload({ currentTarget }: Event): void {
    const { naturalWidth, naturalHeight } = currentTarget as HTMLImageElement;
    onshape(naturalWidth / naturalHeight);
  }
</script>

{#if photo !== broken}
  {#if src}
    <img {src} alt="" draggable="false" decoding="async" {onload} onerror={() => (broken = photo)} />
  {:else}
    <span data-awaiting-photo></span>
  {/if}
{/if}

<style>
  img {
    position: absolute;
    width: 100%;
    height: 100%;
  }
</style>
