import type { OperationSpec } from '../../core/operations/spec.ts';
import type { Job } from '../../core/workbench/model.ts';
import { canSkipBad } from '../jobs/job-actions.ts';
import { call } from '../state/bridge.ts';
import type { FormRoute } from '../state/navigation.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';
import { toFormValues, toInput, type FormValue } from './form-values.ts';

/** One operation's form: its values, and the job that it last started. */
export class Form {
  readonly spec: OperationSpec;
  values = $state<Record<string, FormValue>>({});
  /** Whether `job` was started here, rather than shown from the drawer. */
  submitted = $state(false);
  /** A part is still working out some inputs, so the form cannot be sent. */
  preparing = $state(false);
  #jobId = $state<number>();
  #suggested: Record<string, string> = {};

  constructor(spec: OperationSpec, route: FormRoute) {
    this.spec = spec;
    this.values = toFormValues(spec, route.input);
    this.#jobId = route.job;
  }

  get input(): Record<string, unknown> {
    return toInput(this.spec, this.values);
  }

  get job(): Job | undefined {
    return workbench.job(this.#jobId);
  }

  /** The path that must be replaced for the job to go on. */
  get blockedBy(): string | undefined {
    const error = this.job?.error;
    return this.submitted && error?.code === 'output-exists' && this.#has('force') ? error.place.path : undefined;
  }

  get canSkipBad(): boolean {
    return this.job !== undefined && canSkipBad(this.job);
  }

  /** Sets some inputs. `undefined` puts one back to its default. */
  set(input: Record<string, unknown>): void {
    const values = toFormValues(this.spec, input);
    for (const name of Object.keys(input)) this.values[name] = values[name];
  }

  /** Fills the outputs that the user has not chosen. */
  async suggestOutputs(): Promise<void> {
    const suggestions = await call('jobs.suggestOutputs', { operation: this.spec.name, input: this.input });
    for (const [name, path] of Object.entries(suggestions)) {
      if (String(this.values[name]) === (this.#suggested[name] ?? '')) this.values[name] = [path];
    }
    this.#suggested = suggestions;
  }

  async submit(extra: Record<string, unknown> = {}): Promise<void> {
    this.dismiss();
    this.#jobId = await call('jobs.submit', { operation: this.spec.name, input: { ...this.input, ...extra } });
    this.submitted = true;
  }

  skipBad(): Promise<void> {
    this.values.skipBad = true;
    return this.submit();
  }

  dismiss(): void {
    this.#jobId = undefined;
  }

  #has(fieldName: string): boolean {
    return this.spec.fields.some(({ name }) => name === fieldName);
  }
}
