<!-- @component Region features open on the question that comes first: which boxes to keep. -->
<script lang="ts">
  import Facts from '../../shared/Facts.svelte';
  import Section from '../../shared/Section.svelte';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import ThresholdView from '../thresholds/ThresholdView.svelte';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps = $props();

  offerHidingBoxes();
</script>

<ThresholdView {item}>
  {#snippet overview()}<Section title="Source"><Facts facts={description.facts} /></Section>{/snippet}
</ThresholdView>
