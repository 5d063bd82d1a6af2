import { NEVER_SKIPPED } from '../../core/base/bad-items.ts';
import { commandLine } from '../../core/operations/spec.ts';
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

/** Failures that are about the whole run, so skipping items cannot help. */
const NOT_ABOUT_ITEMS = /^(output-|engine-|not-found|empty-input|ambiguous|permission-denied)/;

export function canSkipBad({ operation, error, input }: Job): boolean {
  if (!error || input.skipBad || !workbench.spec(operation)?.fields.some(({ name }) => name === 'skipBad'))
    return false;
  if (NEVER_SKIPPED.includes(error.code) || NOT_ABOUT_ITEMS.test(error.code)) return false;
  if (`${error.reason} ${error.hint}`.includes('--skip-bad')) return true;
  // An error about the only file, and about no place in it, would come again.
  const { path, key, line, row, offset } = error.place;
  const isWhole = Object.values(input).some((value) => String(value) === path);
  return (key ?? line ?? row ?? offset) !== undefined || (path !== undefined && !isWhole);
}

export async function runAndShow(operation: string, input: Record<string, unknown>): Promise<void> {
  navigation.openJob(await call('jobs.submit', { operation, input }));
}
