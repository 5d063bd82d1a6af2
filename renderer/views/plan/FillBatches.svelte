<!-- @component The Batches view of a dataset that has no plan yet. -->
<script lang="ts">
  import { formatCount } from '../../../core/base/wording.ts';
  import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
  import { USUAL_BOX_COUNT, USUAL_TOKEN_BUDGET } from '../../../core/data/plans/usual-limits.ts';
  import DatasetFrame from '../../datasets/DatasetFrame.svelte';
  import FillView from '../../datasets/FillView.svelte';
  import { shownIn } from '../../datasets/tabs.ts';
  import { announceSkipped, attachStep, planStep, textStep } from '../../datasets/training-steps.ts';
  import type { JobStep } from '../../jobs/run-jobs.svelte.ts';
  import Empty from '../../shared/Empty.svelte';
  import { navigation } from '../../state/navigation.svelte.ts';
  import { scopeAt } from '../../state/scope.svelte.ts';
  import type { ViewProps } from '../view.ts';

  const { item, description }: ViewProps<DatasetDescription> = $props();

  const where = $derived(scopeAt(item.path).where);
  const texts = $derived(shownIn(item, 'texts'));
  const steps = $derived.by((): JobStep[] => {
    const known = texts?.path;
    const planning: JobStep[] = [(last) => planStep(known ?? last.made[0]), attachStep(item.path)];
    return known ? planning : [textStep(item, where), ...planning];
  });

  async function openOptions(): Promise<void> {
    const { operation, input } = texts ? await planStep(texts.path) : textStep(item, where);
    navigation.openForm(operation, input);
  }
</script>

<DatasetFrame {item} ownsPrimary records={{ onlySelected: true }}>
  {#if description.textCount === 0}
    <Empty message="This dataset has no texts, so it can have no batches." />
  {:else}
    <FillView
      {item}
      message="A plan groups texts of like length into batches, and shows how much of each is padding."
      label="Plan batches"
      {steps}
      options={openOptions}
      ondone={announceSkipped}
    >
      <p class="muted small">
        {#if texts}
          It takes every text of {texts.name}{where ? ', whatever the filter' : ''}.
        {:else}
          It first builds a text DB{where ? ' of what the filter keeps' : ''}.
        {/if}
        A batch has {formatCount(USUAL_TOKEN_BUDGET)} tokens and boxes. A text without regions counts as having
        {USUAL_BOX_COUNT} boxes.
      </p>
    </FillView>
  {/if}
</DatasetFrame>
