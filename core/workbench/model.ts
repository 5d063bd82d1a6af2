// What the workbench knows, as plain data. The window imports this.
import type { ErrorData } from '../base/errors.ts';
import type { NextStep } from '../operations/spec.ts';
import type { FoundData } from '../tools/browsing/find-data.ts';

export interface LibraryItem extends FoundData {
  /** The job that made it, if one did. */
  madeBy?: number;
  /** A folder that the user attached. It wins over the one recorded in the dataset. */
  attachedPhotos?: string;
}

/** Exports leave out the records that have this tag. */
export const LEFT_OUT_TAG = 'left out';
export const LONGEST_TAG = 80;

export const JOB_STATUSES = ['queued', 'running', 'done', 'failed', 'cancelled', 'interrupted'] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

export interface Step {
  operation: string;
  input: Record<string, unknown>;
  /** What it made. */
  path?: string;
}

export interface Job extends Omit<Step, 'path'> {
  id: number;
  status: JobStatus;
  startedAt?: number;
  endedAt?: number;
  /** While it runs. `fraction` is absent when the total is not known. */
  progress?: { text: string; fraction?: number };
  enginePid?: number;
  warnings: string[];
  /** Its start, each stage and warning, and its end. */
  log?: { at: number; text: string }[];
  /** For a recipe: what it ran, or found unchanged. */
  steps?: Step[];
  /** The job that took this one's place. */
  retriedAs?: number;
  /** The result as the command line would print it. A failed job has one if its finding is the failure, as in `verify`. */
  text?: string;
  /** Whether its whole result was kept, for a result view. */
  hasResult?: boolean;
  /** The first of the bad items that it went past. */
  skipped?: { count: number; reasons: string[] };
  /** The library items that it made. */
  made: string[];
  next: NextStep[];
  error?: ErrorData;
  /** Cleared from the drawer, and kept for lineage. */
  hidden?: boolean;
}

export function isActive({ status }: Job): boolean {
  return status === 'queued' || status === 'running';
}

export function photosOf(item: LibraryItem): string | undefined {
  return item.attachedPhotos ?? item.photos;
}
