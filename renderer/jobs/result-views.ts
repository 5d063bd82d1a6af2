import type { Component } from 'svelte';
import type { Job } from '../../core/workbench/model.ts';
import CheckReport from '../views/health/CheckReport.svelte';
import DiffReport from '../views/health/DiffReport.svelte';
import BatchesReport from '../views/records/BatchesReport.svelte';
import ScanReport from '../views/records/ScanReport.svelte';

export interface ResultProps<Result> {
  job: Job;
  /** What `--json` would print. */
  result: Result;
}

/** By operation. Its form leads here when the job ends, unless the job made a dataset. */
export const RESULT_VIEWS: Record<string, Component<ResultProps<never>> | undefined> = {
  check: CheckReport,
  diff: DiffReport,
  'records scan': ScanReport,
  'records batches': BatchesReport,
};
