<script lang="ts">
  import type { ImageDbDescription } from '../../../core/data/images/describe.ts';
  import Switch from '../../shared/Switch.svelte';
  import { offerCommands } from '../../state/commands.svelte.ts';
  import { viewState } from '../../state/view-state.svelte.ts';
  import { offerHidingBoxes } from '../photos/boxes.svelte.ts';
  import ThresholdView from '../thresholds/ThresholdView.svelte';
  import type { ViewProps } from '../view.ts';
  import ImageBrowser from './ImageBrowser.svelte';

  const props: ViewProps<ImageDbDescription> = $props();

  const MODES = ['Images', 'Regions', 'Thresholds'] as const;
  const view = viewState<{ mode: (typeof MODES)[number] }>({ mode: 'Images' }, { steps: ['mode'] });

  offerHidingBoxes();
  offerCommands(() =>
    MODES.map((mode) => ({ id: `show-${mode}`, title: `Show ${mode.toLowerCase()}`, run: () => (view.mode = mode) })),
  );
</script>

{#snippet modes()}<Switch label="Show" choices={MODES} bind:value={view.mode} />{/snippet}

{#if view.mode === 'Thresholds'}
  <ThresholdView item={props.item} start={props.description.rule} root={props.description.root} {modes} />
{:else}
  <ImageBrowser {...props} {modes} regions={view.mode === 'Regions'} />
{/if}
