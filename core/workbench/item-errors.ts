// Whether skipping bad items could get a failed job through. The window imports this.
import { NEVER_SKIPPED } from '../base/bad-items.ts';
import type { Job } from './model.ts';

const ABOUT_THE_RUN = /^(output-|engine-|not-found|empty-input|ambiguous|permission-denied)/;

export function isAboutAnItem({ error, input }: Job): boolean {
  if (!error || NEVER_SKIPPED.includes(error.code)) return false;
  if (`${error.reason} ${error.hint}`.includes('--skip-bad')) return true;
  if (ABOUT_THE_RUN.test(error.code)) return false;
  // An error about the only file, and about no place in it, would come again.
  const { path, key, line, row, offset } = error.place;
  const isWhole = Object.values(input).some((value) => String(value) === path);
  return (key ?? line ?? row ?? offset) !== undefined || (path !== undefined && !isWhole);
}
