<!-- @component The photo of a query or a hit: whole, with its region outlined, or only the region. It fills its space. -->
<script lang="ts">
  import { uprightSize, type Corners } from '../../../core/tools/browsing/photo-shape.ts';
  import type { Subject } from '../../../core/tools/browsing/subjects.ts';
  import BoxedPhoto from '../photos/BoxedPhoto.svelte';
  import { coloursOf, cornersOf, overlay } from '../photos/boxes.svelte.ts';
  import PlainPhoto from '../photos/PlainPhoto.svelte';
  import SamplePhoto from '../photos/SamplePhoto.svelte';
  import BoxFrame, { insetOf } from '../photos/BoxFrame.svelte';
  import { hasCrop } from './subject-words.ts';

  interface Props {
    subject: Subject;
    dataset?: string;
    size: number;
    cropped?: boolean;
  }
  const { subject, dataset, size, cropped = false }: Props = $props();

  const { sample, card, row } = $derived(subject);
  const region = $derived(card && row !== undefined && hasCrop(subject) ? { card, row } : undefined);
  const corners = $derived(region && ([...cornersOf(region.card, region.row)] as Corners));
  let aspect = $state<number>();
</script>

<div class="holder" data-crop={cropped && region ? region.row : undefined}>
  {#if dataset && sample?.photo !== undefined}
    <SamplePhoto
      path={dataset}
      id={sample.id}
      photo={sample.photo}
      {size}
      crop={cropped ? corners : undefined}
      onshape={(shape) => (aspect = uprightSize(shape).reduce((width, height) => width / height))}
    />
    {#if region && corners && aspect && !cropped && !overlay.hidden}
      <BoxFrame {aspect}>
        <div
          class="box"
          data-box={region.row}
          style:inset={insetOf(corners)}
          style:border-color={coloursOf(region.card, region.row).colour}
        ></div>
      </BoxFrame>
    {/if}
  {:else if region && cropped}
    <BoxedPhoto card={region.card} rows={[]} crop={{ row: region.row, padding: 0 }} />
  {:else if card}
    <PlainPhoto {card} {row} />
  {/if}
</div>

<style>
  .holder {
    position: absolute;
    inset: 0;
    display: flex;
  }
  .box {
    position: absolute;
    border: 2px solid;
    outline: 1px solid var(--box-casing);
  }
</style>
