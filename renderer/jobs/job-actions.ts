import { commandLine } from '../../core/operations/spec.ts';
import { isAboutAnItem } from '../../core/workbench/item-errors.ts';
import type { Job, HistoryStep } from '../../core/workbench/model.ts';
import { call } from '../state/bridge.ts';
import { navigation } from '../state/navigation.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';

export function titleOf({ operation }: HistoryStep): string {
  return workbench.spec(operation)?.title ?? operation;
}

export function commandOf({ operation, input }: HistoryStep): string {
  const spec = workbench.spec(operation);
  return spec ? commandLine(spec, input) : `boxwood ${operation}`;
}

/** The word on the button that runs an unfinished job again, if it has one. A recipe skips the steps that it finished. */
export function retryLabel({ status, operation, retriedAs, error }: Job): string | undefined {
  const isUnfinished = status === 'interrupted' || status === 'cancelled' || error !== undefined;
  if (!isUnfinished || retriedAs) return undefined;
  return operation === 'run' ? 'Resume' : 'Retry';
}

export function canSkipBad(job: Job): boolean {
  const takesIt = workbench.spec(job.operation)?.fields.some(({ name }) => name === 'skipBad') ?? false;
  return takesIt && !job.input.skipBad && isAboutAnItem(job);
}

export async function runAndShow(operation: string, input: Record<string, unknown>): Promise<void> {
  navigation.openJob(await call('jobs.submit', { operation, input }));
}
