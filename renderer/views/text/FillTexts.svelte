<!-- @component The Texts view of a dataset that has no text DB yet. -->
<script lang="ts">
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import { announceSkipped, textStep } from '../../datasets/training-steps.ts';
  import Empty from '../../shared/Empty.svelte';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const where = $derived(scopeAt(item.path).where);
  const step = $derived(textStep(item, where));
</script>

<DatasetFrame {item} ownsPrimary records={{ onlySelected: true }}>
  {#if description.textCount === 0}
    <Empty message="This dataset has no texts." />
  {:else}
    <FillView
      {item}
      message="A text DB holds the texts{where ? ' that the filter keeps' : ''} as tokens, for a trainer."
      label="Build text DB"
      steps={[step]}
      ondone={announceSkipped}
    >
      <p class="muted small">
        It uses the tokenizer of bert-base-cased.
        {step.input.images
          ? 'Each text is tied to its photo’s regions, and one whose photo has none is skipped.'
          : 'To tie each text to its photo’s regions, extract those first.'}
      </p>
    </FillView>
  {/if}
</DatasetFrame>
