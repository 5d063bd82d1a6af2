import type { SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { toBoxwoodError } from '../base/errors.ts';
import { Pace } from '../base/pace.ts';
import type { Catalog } from './catalog.ts';
import { Engine } from './engine.ts';
import type { KeptFiles } from './kept-files.ts';
import { isActive, type Job } from './model.ts';
import type { EngineOutcome } from './protocol.ts';

/** How long cancelled work gets to tidy up before its engine is killed. */
const CANCEL_GRACE_MS = 5000;
const MESSAGES_KEPT = 200;
const TEXT_KEPT = 100_000;

export interface JobQueueOptions {
  node: string;
  catalog: Catalog;
  files: KeptFiles;
  onChange(job: Job): void;
  /** Puts what a job made into the library, and returns those paths. */
  adopt(job: Job, outcome: EngineOutcome): Promise<string[]>;
}

/** Runs jobs one after another, since each uses every core, and each in an engine of its own. */
export class JobQueue {
  readonly #options: JobQueueOptions;
  readonly #jobs: Map<number, Job>;
  #running: { id: number; engine: Engine; cancellation: AbortController } | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(options: JobQueueOptions) {
    this.#options = options;
    this.#jobs = new Map(options.catalog.jobs().map((job) => [job.id, job]));
    for (const job of this.list().filter(isActive)) this.#save(job, { status: 'interrupted', enginePid: undefined });
  }

  list(): Job[] {
    return [...this.#jobs.values()];
  }

  submit(operation: string, input: Record<string, unknown>): { job: Job; finished: Promise<Job> } {
    const job = this.#options.catalog.addJob({ operation, input, status: 'queued', warnings: [], made: [], next: [] });
    this.#jobs.set(job.id, job);
    this.#options.onChange(job);
    const finished = this.#last.then(() => this.#run(job));
    this.#last = finished;
    return { job, finished };
  }

  cancel(id: number): void {
    const job = this.#jobs.get(id);
    if (job?.status === 'queued') this.#save(job, { status: 'cancelled' });
    if (this.#running?.id !== id) return;
    const { cancellation, engine } = this.#running;
    cancellation.abort();
    setTimeout(() => engine.stop(), CANCEL_GRACE_MS).unref();
  }

  hideFinished(): void {
    for (const job of this.list()) if (!isActive(job) && !job.hidden) this.#save(job, { hidden: true });
  }

  /** Unfinished jobs stay so in the catalog, and the next start shows them as interrupted. */
  close(): void {
    this.#closed = true;
    this.#running?.engine.stop();
  }

  async #run(job: Job): Promise<Job> {
    if (job.status !== 'queued' || this.#closed) return job;
    const engine = new Engine(this.#options.node);
    const cancellation = new AbortController();
    this.#running = { id: job.id, engine, cancellation };
    const end = (changes: Partial<Job>): void =>
      this.#save(job, { ...changes, endedAt: Date.now(), progress: undefined, enginePid: undefined });
    try {
      const running = engine.run(job.operation, job.input, this.#contextFor(job, cancellation.signal));
      this.#save(job, { status: 'running', startedAt: Date.now(), enginePid: engine.pid });
      const outcome = await running;
      const hasResult = this.#options.files.saveResult(job.id, outcome.result);
      end({ ...summaryOf(outcome), hasResult, made: await this.#options.adopt(job, outcome) });
      return job;
    } catch (thrown) {
      const error = toBoxwoodError(thrown).toData();
      end(error.code === 'cancelled' ? { status: 'cancelled' } : { status: 'failed', error });
      return job;
    } finally {
      this.#running = undefined;
      engine.stop();
    }
  }

  #contextFor(job: Job, signal: AbortSignal): Context {
    const pace = new Pace();
    return {
      signal,
      progress: (update) => {
        const text = `${update.stage}: ${pace.describe(update, performance.now())}`;
        job.progress = { text, fraction: update.total ? update.done / update.total : undefined };
        this.#options.onChange(job);
      },
      warn: (message) => {
        if (job.warnings.length < MESSAGES_KEPT) job.warnings.push(message);
      },
    };
  }

  #save(job: Job, changes: Partial<Job>): void {
    if (this.#closed) return;
    Object.assign(job, changes);
    try {
      this.#options.catalog.saveJob(job);
    } catch (error) {
      job.warnings.push(`The catalog could not record this job: ${toBoxwoodError(error).message}`);
    }
    this.#options.onChange(job);
  }
}

function summaryOf({ input, result, next, failed, text }: EngineOutcome): Partial<Job> {
  const { skipped = [] } = result as { skipped?: SkippedItem[] };
  const reasons = skipped.slice(0, MESSAGES_KEPT).map(({ reason }) => reason);
  return {
    status: failed ? 'failed' : 'done',
    input,
    next,
    text: text?.slice(0, TEXT_KEPT),
    skipped: skipped.length > 0 ? { count: skipped.length, reasons } : undefined,
  };
}
