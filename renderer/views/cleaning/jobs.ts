// The jobs that cleaning needs. They share one run, whose progress the Clean tab shows.
import type { DatasetDescription } from '../../../core/data/datasets/describe.ts';
import type { JobRequest, JobStep } from '../../jobs/run-jobs.svelte.ts';
import { scopeAt } from '../../state/scope.svelte.ts';
import { switchOn, type RuleName } from './rules.ts';

const SCORING_MODEL = 'Xenova/clip-vit-base-patch32';

/** That of the tab's FillView too. */
export function runKey(path: string): string {
  return `clean:${path}`;
}

/** `rules` are switched on when it has ended, even if the user has left the tab. */
export function scanSteps(dataset: string, rules: RuleName[], against?: string): JobStep[] {
  return [{ operation: 'dataset scan', input: { dataset, against } }, () => void switchOn(scopeAt(dataset), rules)];
}

/** With the attached vectors if it has both sides, and else with a model. A broken sample gets no score. */
export function scoreRequest(dataset: string, { attachments }: DatasetDescription): JobRequest {
  const fresh = attachments.filter(({ kind, stale }) => kind === 'vectors' && !stale);
  const hasVectors = ['text', 'image'].every((side) => fresh.some(({ modality }) => modality === side));
  return {
    operation: 'dataset score',
    input: { dataset, model: hasVectors ? undefined : SCORING_MODEL, skipBad: true },
  };
}
