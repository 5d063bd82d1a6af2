<!-- @component The Map tab of a dataset that has no map. -->
<script lang="ts">
  import { counted } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import { announceSkipped } from '../../datasets/training-steps.ts';
  import type { JobStep } from '../../jobs/run-jobs.svelte.ts';
  import Switch from '../../shared/Switch.svelte';
  import type { ViewProps } from '../view.ts';
  import { MOST_POINTS } from './most-points.ts';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  type Choice = 'Photos' | 'Texts';
  const MODALITIES = { Photos: 'image', Texts: 'text' } as const;
  let wanted = $state<Choice>();

  /** The map shows the whole dataset, and the filter dims it. So vectors of only some samples will not do. */
  const attached = $derived(
    description.attachments.filter(
      ({ kind, stale, where, top }) => kind === 'vectors' && !stale && (where ?? top) === undefined,
    ),
  );
  const vectorsOf = (choice: Choice): DatasetDescription['attachments'][number] | undefined =>
    attached.findLast(({ modality }) => modality === MODALITIES[choice]) ??
    attached.findLast(({ modality }) => !modality);
  const counts = $derived({ Photos: description.photoCount, Texts: description.textCount });
  const choices = $derived((['Photos', 'Texts'] as const).filter((choice) => counts[choice] > 0));
  const choice = $derived(wanted ?? choices.find(vectorsOf) ?? choices.at(0) ?? 'Photos');
  const vectors = $derived(vectorsOf(choice));

  const steps = $derived.by((): JobStep[] => {
    const [source, of] = [item.path, choice.toLowerCase()];
    const map = { source, sample: MOST_POINTS };
    if (vectors) return [{ operation: 'map', input: { ...map, vectors: vectors.path, of: vectors.modality && of } }];
    return [
      { operation: 'vectors embed', input: { source, of, skipBad: true } },
      (embedded) => ({ operation: 'map', input: { ...map, vectors: embedded.made[0] } }),
    ];
  });
</script>

<DatasetFrame {item} ownsPrimary hidesFilter>
  <FillView
    {item}
    message="A map puts what is alike side by side, and names the groups."
    label="Draw a map"
    {steps}
    ondone={announceSkipped}
  >
    {#if choices.length > 1 && (!vectors || vectors.modality)}
      <Switch label="A point for each of the" {choices} bind:value={() => choice, (value) => (wanted = value)} />
    {/if}
    <p class="small muted">
      {#if vectors}
        It is drawn from the vectors that the dataset has.
      {:else}
        First a model embeds {counted(counts[choice], choice === 'Photos' ? 'photo' : 'text')}. It is downloaded once.
        What is missing or broken is skipped.
      {/if}
    </p>
  </FillView>
</DatasetFrame>
