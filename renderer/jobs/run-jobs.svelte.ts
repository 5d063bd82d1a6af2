// Runs jobs one after another, and outlasts the page that began them.
import { SvelteMap } from 'svelte/reactivity';
import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
import type { Job } from '../../core/workbench/model.ts';
import { call } from '../state/bridge.ts';
import { workbench } from '../state/workbench.svelte.ts';

export interface JobRequest {
  operation: string;
  /** An output that is left out gets its suggested path. */
  input: Record<string, unknown>;
}

/** As a function, it is given the jobs that have run (`last.made[0]` is a path), and skips itself with `undefined`. */
export type JobStep =
  JobRequest | ((last: Job, all: Job[]) => JobRequest | undefined | Promise<JobRequest | undefined>);

export class JobRun {
  status = $state<'running' | 'done' | 'failed' | 'cancelled'>('running');
  error = $state.raw<ErrorData>();
  /** Counts from 0. */
  step = $state(0);
  /** Those that have ended well. */
  jobs = $state.raw<Job[]>([]);
  /** Never rejects: read `status`. */
  finished: Promise<void>;
  readonly steps: JobStep[];
  #jobId = $state<number>();

  /** The one that is running, or that ran last. */
  readonly job = $derived(workbench.job(this.#jobId));

  constructor(steps: JobStep[]) {
    this.steps = steps;
    this.finished = this.#run();
  }

  /** Goes on from the step that failed, with `extra` added to its input. */
  resume(extra: Record<string, unknown> = {}): void {
    [this.status, this.error] = ['running', undefined];
    this.finished = this.#run(extra);
  }

  async #run(extra?: Record<string, unknown>): Promise<void> {
    try {
      for (; this.step < this.steps.length; this.step++, extra = undefined) {
        const step = this.steps[this.step];
        const request = typeof step === 'function' ? await step(this.jobs.at(-1) as Job, this.jobs) : step;
        if (!request) continue;
        const given = Object.entries({ ...request.input, ...extra }).filter(([, value]) => value !== undefined);
        const [operation, input] = [request.operation, $state.snapshot(Object.fromEntries(given))];
        const outputs = await call('jobs.suggestOutputs', { operation, input });
        this.#jobId = await call('jobs.submit', { operation, input: { ...outputs, ...input } });
        const job = await workbench.ended(this.#jobId);
        // A check that found problems has no error, and has done its work.
        if (job.error || job.status === 'cancelled') return this.#stop(job.error);
        this.jobs = [...this.jobs, job];
      }
      this.status = 'done';
    } catch (thrown) {
      this.#stop(toBoxwoodError(thrown).toData());
    }
  }

  #stop(error?: ErrorData): void {
    [this.status, this.error] = [error ? 'failed' : 'cancelled', error];
  }
}

const runs = new SvelteMap<string, JobRun>();

/** `key` names the purpose, such as `map:PATH`. While a run of that key lasts, it is returned and no other begins. */
export function runJobs(key: string, steps: JobStep[]): JobRun {
  // A root of its own, so that it outlives the view that began it.
  if (runs.get(key)?.status !== 'running') $effect.root(() => void runs.set(key, new JobRun(steps)));
  return runs.get(key) as JobRun;
}

export function runOf(key: string): JobRun | undefined {
  return runs.get(key);
}

export function forgetRun(key: string): void {
  runs.delete(key);
}
