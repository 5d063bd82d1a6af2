<!-- @component The panel of the extract form. The time is known only from an earlier run of the same detector. -->
<script lang="ts">
  import { formatDuration } from '../../../core/base/wording.ts';
  import { MOST_BOXES } from '../../../core/compute/detectors/detector.ts';
  import Figures from '../../forms/Figures.svelte';
  import type { Form } from '../../forms/form.svelte.ts';
  import { workbench } from '../../state/workbench.svelte.ts';

  const { form }: { form: Form } = $props();

  /** In a shorter run, loading the model outweighs the photos. */
  const FEWEST_TO_JUDGE_BY = 16;
  const forecast = $derived(form.review.outlook?.forecast);
  const time = $derived.by((): [string, string][] => {
    const isAlike = (input: Record<string, unknown>): boolean =>
      ['model', 'device', 'inputSize', 'threads'].every((name) => input[name] === form.input[name]);
    const last = workbench.jobs.findLast(
      (job) => job.operation === form.spec.name && job.made.length > 0 && isAlike(job.input),
    );
    const done = workbench.item(last?.made[0] ?? '')?.count ?? 0;
    if (!last?.startedAt || !last.endedAt || done < FEWEST_TO_JUDGE_BY || !forecast?.count) return [];
    return [
      [
        'Time',
        `≈ ${formatDuration(((last.endedAt - last.startedAt) / done) * forecast.count)}, at the last run's speed`,
      ],
    ];
  });
</script>

<Figures {form} facts={forecast && [...forecast.facts, ['Boxes', `Up to ${MOST_BOXES} in each photo`], ...time]} />
<p class="muted small">
  You choose a threshold afterwards, with the boxes in sight. A detector that is not on this machine is downloaded once.
  If you cancel, the next run goes on from there.
</p>
