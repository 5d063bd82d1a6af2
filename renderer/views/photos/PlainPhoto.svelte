<!-- @component An image that is not shown for its boxes: the bare photo, or one region on it. A few boxes stand in for a missing photo. -->
<script lang="ts">
  import type { ImageCard } from '../../../core/tools/browsing/image-cards.ts';
  import BoxedPhoto from './BoxedPhoto.svelte';

  const { card, row }: { card: ImageCard; row?: number } = $props();

  const BOXES_WITHOUT_PHOTO = 8;
</script>

<BoxedPhoto {card} rows={row === undefined ? undefined : [row]} most={card.photo ? 0 : BOXES_WITHOUT_PHOTO} />
