import type { Component } from 'svelte';
import type { ResultProps } from '../jobs/result-props.ts';
import CheckReport from '../views/health/CheckReport.svelte';
import DiffReport from '../views/health/DiffReport.svelte';
import BatchesReport from '../views/records/BatchesReport.svelte';
import ScanReport from '../views/records/ScanReport.svelte';

/** By operation. Its form leads here when the job ends, unless the job made a dataset. */
export const RESULT_VIEWS: Record<string, Component<ResultProps<never>> | undefined> = {
  check: CheckReport,
  diff: DiffReport,
  'records scan': ScanReport,
  'records batches': BatchesReport,
};
