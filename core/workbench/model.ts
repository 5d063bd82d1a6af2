// What the workbench knows, as plain data. The window imports this.
import type { Progress } from '../base/context.ts';
import type { ErrorData } from '../base/errors.ts';
import type { Pace } from '../base/pace.ts';
import type { NextStep } from '../operations/spec.ts';
import type { FoundData } from '../tools/browsing/find-data.ts';
import type { SourceChoice, SourceReading } from '../tools/importing/preview.ts';

/** A dataset that the sidebar lists. */
export interface CatalogItem extends FoundData {
  /** The job that made it, if one did. */
  madeBy?: number;
  /** A folder that the user attached. It wins over the one recorded in the dataset. */
  attachedPhotos?: string;
  /** Of a dataset that a drop made. */
  origin?: Origin;
}

export interface Origin {
  choice: SourceChoice;
  reading?: SourceReading;
  /** Until the dataset is there: a small one with its first samples. */
  preview?: string;
  /** Its sources have changed since. */
  isChanged?: boolean;
}

/** A dataset that is being read, or whose reading has stopped. Only its preview can be looked at. */
export function isUnread({ origin }: CatalogItem): boolean {
  return origin?.preview !== undefined;
}

export { LEFT_OUT_TAG } from '../data/datasets/left-out.ts';
export const LONGEST_TAG = 80;

export interface ShownProgress {
  text: string;
  /** Absent when the total is not known. */
  fraction?: number;
}

export function showProgress(update: Progress, pace: Pace): ShownProgress {
  const text = `${update.stage}: ${pace.describe(update, performance.now())}`;
  return { text, fraction: update.total ? update.done / update.total : undefined };
}

/** What a query has said so far. The page chooses the `ticket` that names the query. */
export interface QueryStatus {
  ticket: string;
  progress?: ShownProgress;
  warnings: string[];
}

/** The most warnings, or log lines, that one job or query keeps. */
export const MESSAGES_KEPT = 200;

export const JOB_STATUSES = ['queued', 'running', 'done', 'failed', 'cancelled', 'interrupted'] as const;
export type JobStatus = (typeof JOB_STATUSES)[number];

/** One operation that has run, as a job or in a recipe. Lineage and saved recipes are made of these. */
export interface HistoryStep {
  operation: string;
  input: Record<string, unknown>;
  /** What it made. */
  path?: string;
}

/** An operation in the window's queue, from when it is submitted. */
export interface Job extends Omit<HistoryStep, 'path'> {
  id: number;
  status: JobStatus;
  /** The workbench that runs it, of those that share the catalog. */
  owner?: string;
  startedAt?: number;
  endedAt?: number;
  /** Absent unless it is running. */
  progress?: ShownProgress;
  enginePid?: number;
  /** It was asked to stop, and has not stopped yet. */
  isCancelling?: boolean;
  warnings: string[];
  /** Its start, each stage and warning, and its end. */
  log?: { at: number; text: string }[];
  /** For a recipe: what it ran, or found unchanged. */
  steps?: HistoryStep[];
  /** The id of the job that ran it again. */
  retriedAs?: number;
  /** The result as the command line would print it. A failed job can have one, as when `verify` finds damage. */
  text?: string;
  /** Whether its whole result was kept, for a result view. */
  hasResult?: boolean;
  /** It ran well, and found something wrong with the data, if only enough for a warning. */
  hasFindings?: boolean;
  /** How many bad items it skipped, and the reasons for the first few. */
  skipped?: { count: number; reasons: string[] };
  /** The catalog items that it made. */
  made: string[];
  next: NextStep[];
  error?: ErrorData;
  /** Cleared from the drawer, and kept for lineage. */
  hidden?: boolean;
}

export function isActive({ status }: Job): boolean {
  return status === 'queued' || status === 'running';
}

export function photosOf(item: CatalogItem): string | undefined {
  return item.attachedPhotos ?? item.photos;
}
