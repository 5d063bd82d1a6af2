// The jobs that give a dataset its regions, its text DB and its plan, with sound defaults.
import { counted } from '../../core/base/wording.ts';
import { USUAL_BOX_COUNT, USUAL_TOKEN_BUDGET } from '../../core/data/plans/usual-limits.ts';
import type { TextDbDescription } from '../../core/data/text/describe.ts';
import type { CatalogItem, Job } from '../../core/workbench/model.ts';
import type { JobRequest, JobStep } from '../jobs/run-jobs.svelte.ts';
import { query } from '../state/bridge.ts';
import { workbench } from '../state/workbench.svelte.ts';
import { shownIn } from './tabs.ts';

/** A trainer cannot read the DB that has every box, so the threshold variant follows. */
export function regionSteps(source: string, where: string | undefined): JobStep[] {
  return [
    { operation: 'images extract', input: { source, where, skipBad: true } },
    ({ next }) => next.find(({ operation }) => operation === 'images build'),
  ];
}

export function textStep(dataset: CatalogItem, where: string | undefined): JobRequest {
  const images = shownIn(dataset, 'regions')?.path;
  return { operation: 'text build', input: { files: [dataset.path], where, ...(images && { images, skipBad: true }) } };
}

export async function planStep(text: string): Promise<JobRequest> {
  const { images } = (await query('inspect', { path: text })) as unknown as TextDbDescription;
  const boxes = images ? { images: [images] } : { numBb: USUAL_BOX_COUNT };
  return { operation: 'buckets', input: { text: [text], ...boxes, maxTokens: USUAL_TOKEN_BUDGET } };
}

/** For what the step before it made, so that the dataset's checks and packages take that in. */
export function attachStep(dataset: string): JobStep {
  return ({ made }) => ({ operation: 'dataset attach', input: { dataset, paths: made } });
}

export function announceSkipped(jobs: Job[]): void {
  const job = jobs.find(({ skipped }) => skipped?.count);
  if (!job?.skipped) return;
  const skipped = counted(
    job.skipped.count,
    job.operation === 'images extract' || job.input.of === 'photos' ? 'photo' : 'text',
  );
  workbench.announce(`Skipped ${skipped}. The list of jobs says why.`);
}
