import { constants, getPriority, setPriority } from 'node:os';
import type { SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { Pace } from '../base/pace.ts';
import { formatDuration } from '../base/wording.ts';
import { EngineClient } from '../engine/client.js';
import type { EngineCommand } from '../engine/protocol.ts';
import { spawnEngine } from '../engine/spawn.js';
import type { Outcome } from '../operations/perform.ts';
import type { Catalog } from './catalog.ts';
import type { KeptFiles } from './kept-files.ts';
import { isActive, MESSAGES_KEPT, showProgress, type Job, type HistoryStep } from './model.ts';

const TEXT_KEPT = 10_000;
const NOT_RUNNING = { progress: undefined, enginePid: undefined, isCancelling: undefined };

export interface JobQueueOptions {
  engine: EngineCommand;
  catalog: Catalog;
  files: KeptFiles;
  onChange(job: Job): void;
  /** Puts what a job made into the catalog, and returns those paths. */
  adopt(job: Job, outcome: Outcome): Promise<string[]>;
}

/** Runs jobs one after another, since each uses every core, and each in an engine of its own. */
export class JobQueue {
  readonly #options: JobQueueOptions;
  readonly #jobs = new Map<number, Job>();
  readonly #running = new Map<number, { engine: EngineClient; cancellation: AbortController }>();
  #last: Promise<unknown> = Promise.resolve();
  #lastReading: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(options: JobQueueOptions) {
    this.#options = options;
    this.#catchUp();
  }

  /** Oldest first. A job of another workbench is listed once it has ended. */
  list(): Job[] {
    try {
      this.#catchUp();
    } catch {
      // The catalog is closed or out of reach. Our own jobs are known without it.
    }
    return [...this.#jobs.values()].sort((a, b) => a.id - b.id);
  }

  /** Queued or running. These are always our own, so unlike `list` it reads no file. */
  active(): Job[] {
    return [...this.#jobs.values()].filter(isActive);
  }

  /** The `reading` of a drop waits only for other readings, since the user is looking at it. */
  submit(operation: string, input: Record<string, unknown>, lane?: 'reading'): { job: Job; finished: Promise<Job> } {
    const { catalog } = this.#options;
    const job = catalog.addJob({
      operation,
      input,
      owner: catalog.user,
      status: 'queued',
      warnings: [],
      made: [],
      next: [],
    });
    this.#jobs.set(job.id, job);
    this.#options.onChange(job);
    const finished = (lane ? this.#lastReading : this.#last).then(() => this.#run(job));
    if (lane) this.#lastReading = finished;
    this.#last = Promise.all([this.#last, finished]);
    return { job, finished };
  }

  /** Runs a job again, without `force`: the user agreed to replace what was there then, not what is there now. */
  retry(id: number): Job {
    const earlier = this.#jobs.get(id);
    if (!earlier || isActive(earlier)) throw new BoxwoodError('usage', 'Only a job that has ended can be run again');
    const { force: _force, ...input } = earlier.input;
    const { job } = this.submit(earlier.operation, input);
    this.#save(earlier, { retriedAs: job.id });
    return job;
  }

  cancel(id: number): void {
    const job = this.#jobs.get(id);
    if (job?.status === 'queued') this.#save(job, { status: 'cancelled' });
    const running = this.#running.get(id);
    if (!job || !running) return;
    this.#save(job, { isCancelling: true });
    running.cancellation.abort();
  }

  /** Clears the drawer. A job that made something stays in the catalog, because lineage is read from it. */
  hideFinished(): void {
    for (const job of this.list().filter((each) => !isActive(each) && !each.hidden)) {
      this.#save(job, { hidden: true });
      if (job.made.length > 0) continue;
      this.#jobs.delete(job.id);
      this.#options.catalog.removeJob(job.id);
    }
  }

  /** Unfinished jobs stay so in the catalog, and the next start shows them as interrupted. */
  close(): void {
    this.#closed = true;
    for (const { engine } of this.#running.values()) engine.close();
  }

  #catchUp(): void {
    const { catalog } = this.#options;
    const isOthers = ({ owner }: Job): boolean => catalog.user !== undefined && owner !== catalog.user;
    // In this order, or a job of a workbench that starts in between would seem to have no owner.
    const [saved, present] = [catalog.jobs().filter(isOthers), catalog.otherUsers()];
    for (const job of this.#jobs.values()) if (isOthers(job)) this.#jobs.delete(job.id);
    for (const job of saved) {
      if (!isActive(job)) this.#jobs.set(job.id, job);
      else if (!present.includes(job.owner ?? ''))
        this.#jobs.set(job.id, { ...job, status: 'interrupted', ...NOT_RUNNING });
    }
  }

  async #run(job: Job): Promise<Job> {
    if (job.status !== 'queued' || this.#closed) return job;
    const startedAt = Date.now();
    const end = (changes: Partial<Job>): void => {
      const endedAt = Date.now();
      const ending = changes.error ? 'Failed' : changes.status === 'cancelled' ? 'Cancelled' : 'Finished';
      const reason = changes.error ? `: ${changes.error.message}` : '';
      log(job, `${ending} after ${formatDuration(endedAt - startedAt)}${reason}`);
      this.#save(job, { ...changes, endedAt, ...NOT_RUNNING });
    };
    try {
      const engine = new EngineClient(spawnEngine(this.#options.engine));
      const cancellation = new AbortController();
      this.#running.set(job.id, { engine, cancellation });
      // A job gets only the processor time that the window leaves.
      if (engine.pid) setPriority(engine.pid, Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));
      log(job, 'Started');
      this.#save(job, { status: 'running', startedAt, enginePid: engine.pid });
      const outcome = await engine.run<Outcome>(job.operation, job.input, this.#contextFor(job, cancellation.signal));
      const hasResult = this.#keepResult(job, outcome.result);
      end({ ...summaryOf(outcome), hasResult, made: await this.#options.adopt(job, outcome) });
    } catch (thrown) {
      const error = toBoxwoodError(thrown).toData();
      end(error.code === 'cancelled' ? { status: 'cancelled' } : { status: 'failed', error });
    } finally {
      this.#running.get(job.id)?.engine.close();
      this.#running.delete(job.id);
    }
    return job;
  }

  /** A result that cannot be saved is a warning, not a failure, because the job's output is already written. */
  #keepResult(job: Job, result: unknown): boolean {
    try {
      this.#options.files.saveResult(job.id, result);
      return true;
    } catch (error) {
      job.warnings.push(`The full result was not kept: ${toBoxwoodError(error).message}`);
      return false;
    }
  }

  #contextFor(job: Job, signal: AbortSignal): Context {
    const pace = new Pace();
    let stage: string | undefined;
    return {
      signal,
      progress: (update) => {
        job.progress = showProgress(update, pace);
        if (update.stage === stage) return this.#options.onChange(job);
        stage = update.stage;
        if ((job.log?.length ?? 0) < MESSAGES_KEPT) log(job, stage);
        // Saved, so that the log of an interrupted job says how far it came.
        this.#save(job, {});
      },
      warn: (message) => {
        if (job.warnings.length >= MESSAGES_KEPT) return;
        job.warnings.push(message);
        log(job, `Warning: ${message}`);
      },
    };
  }

  #save(job: Job, changes: Partial<Job>): void {
    if (this.#closed) return;
    Object.assign(job, changes);
    try {
      this.#options.catalog.saveJob(job);
    } catch (error) {
      job.warnings.push(`The catalog could not save this job: ${toBoxwoodError(error).message}`);
    }
    this.#options.onChange(job);
  }
}

function log(job: Job, text: string): void {
  (job.log ??= []).push({ at: Date.now(), text });
}

function summaryOf({ input, result, next, failed, text }: Outcome): Partial<Job> {
  type Parts = { skipped?: SkippedItem[]; steps?: HistoryStep[]; problems?: unknown };
  const { skipped: listed, steps, problems } = result as Parts;
  const skipped = Array.isArray(listed) ? listed : [];
  const reasons = skipped.slice(0, MESSAGES_KEPT).map(({ reason }) => reason);
  return {
    status: failed ? 'failed' : 'done',
    hasFindings: Array.isArray(problems) && problems.length > 0,
    input,
    next,
    text: text && text.length > TEXT_KEPT ? `${text.slice(0, TEXT_KEPT)}\n… (the command prints the rest)` : text,
    steps: steps?.map((step) => ({ operation: step.operation, input: step.input, path: step.path })),
    skipped: skipped.length > 0 ? { count: skipped.length, reasons } : undefined,
  };
}
