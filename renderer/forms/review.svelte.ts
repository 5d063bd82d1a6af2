// What the engine says of a form's input while it is typed.
import { toBoxwoodError } from '../../core/base/errors.ts';
import type { Outlook } from '../../core/operations/definitions/form-lookups.ts';
import type { FieldProblem } from '../../core/operations/forms/check-input.ts';
import { query } from '../state/bridge.ts';
import type { Input } from './form-values.ts';

/** A forecast may read a whole DB. The job need not wait longer than this for it. */
const MOST_WAIT_MS = 2000;

export class Review {
  problems = $state.raw<FieldProblem[]>([]);
  /** An output that is there already. It is replaced only after asking. */
  existing = $state.raw<FieldProblem>();
  /** The last one stays while the next is made. */
  outlook = $state.raw<Outlook>();
  isForecasting = $state(false);
  readonly #operation: string;
  #checking: AbortController | undefined;
  #forecast: { key: string; cancellation: AbortController; done: Promise<void> } | undefined;

  constructor(operation: string) {
    this.#operation = operation;
  }

  /** Resolves to whether the job may be queued. `forecastOf` is the part of the input that a forecast depends on. */
  async run(input: Input, forecastOf?: Input): Promise<boolean> {
    this.#checking?.abort();
    const { signal } = (this.#checking = new AbortController());
    const found = await query('lookup form problems', { operation: this.#operation, input }, signal).catch(
      (thrown): FieldProblem[] => [{ error: toBoxwoodError(thrown).toData() }],
    );
    if (signal.aborted) return false;
    this.existing = found.find(({ error }) => error.code === 'output-exists');
    this.problems = found.filter((problem) => problem !== this.existing);
    if (!forecastOf || this.problems.some(({ field }) => field !== 'out')) this.#dropForecast();
    else await Promise.race([this.#ask(forecastOf), new Promise((resume) => setTimeout(resume, MOST_WAIT_MS))]);
    return !signal.aborted && this.problems.length === 0 && (this.isForecasting || !this.outlook?.problem);
  }

  close(): void {
    this.#checking?.abort();
    this.#dropForecast();
  }

  #dropForecast(): void {
    this.#forecast?.cancellation.abort();
    [this.#forecast, this.outlook, this.isForecasting] = [undefined, undefined, false];
  }

  #ask(input: Input): Promise<void> {
    const key = JSON.stringify(input);
    // A problem is looked at again, since the user may have mended it on disk.
    if (this.#forecast?.key === key && (this.isForecasting || !this.outlook?.problem)) return this.#forecast.done;
    this.#forecast?.cancellation.abort();
    const cancellation = new AbortController();
    this.isForecasting = true;
    const done = query('lookup form outlook', { operation: this.#operation, input }, cancellation.signal)
      .catch((thrown): Outlook => ({ problem: { error: toBoxwoodError(thrown).toData() }, notes: [] }))
      .then((outlook) => {
        if (!cancellation.signal.aborted) [this.outlook, this.isForecasting] = [outlook, false];
      });
    this.#forecast = { key, cancellation, done };
    return done;
  }
}
