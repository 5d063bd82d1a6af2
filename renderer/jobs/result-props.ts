import type { Job } from '../../core/workbench/model.ts';

export interface ResultProps<Result> {
  job: Job;
  /** What `--json` would print. */
  result: Result;
}
