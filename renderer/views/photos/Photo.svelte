<!-- @component A photo that fills its frame, and tells its shape. One that cannot be read leaves the frame bare. -->
<script lang="ts">
  import { loadPhotoFile } from './load-photo.ts';
  import { cachedThumbnail, thumbnailUrl } from './thumbnails.ts';

  interface Props {
    photo: string;
    /** The file itself, rather than its thumbnail. */
    sharp: boolean;
    onshape(aspect: number): void;
  }
  const { photo, sharp, onshape }: Props = $props();

  let src = $derived(cachedThumbnail(photo));
  let broken = $state<string>();

  $effect(() => {
    const request = new AbortController();
    const { signal } = request;
    (sharp ? wholeUrl(signal) : thumbnailUrl(photo, signal)).then(
      (url) => signal.aborted || (src = url),
      () => signal.aborted || (broken = photo),
    );
    return () => request.abort();
  });

  async function wholeUrl(signal: AbortSignal): Promise<string> {
    const url = URL.createObjectURL(await loadPhotoFile(photo, 0, signal));
    signal.addEventListener('abort', () => URL.revokeObjectURL(url));
    return url;
  }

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
