<!-- @component The page of a `check` job. -->
<script lang="ts">
  import type { CheckResult } from '../../../core/tools/checking/check.ts';
  import { runAndShow } from '../../jobs/job-actions.ts';
  import type { ResultProps } from '../../jobs/result-props.ts';
  import Findings from './Findings.svelte';

  const { job, result }: ResultProps<CheckResult> = $props();

  /** What was checked only as a dataset's attachment is repaired only if it is named. */
  function repair(broken: string[]): Promise<void> {
    const hasDataset = result.checked.some(({ kind }) => kind === 'dataset');
    return runAndShow('check', { ...(hasDataset ? { paths: broken } : job.input), repair: true });
  }
</script>

<Findings
  {result}
  oncheck={() => runAndShow('check', { ...job.input, repair: false })}
  onrepair={job.input.repair ? undefined : repair}
/>
