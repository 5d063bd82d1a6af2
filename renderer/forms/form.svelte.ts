import { tick, untrack } from 'svelte';
import type { ErrorData } from '../../core/base/errors.ts';
import type { FieldProblem } from '../../core/operations/forms/check-input.ts';
import type { FieldSpec, OperationSpec } from '../../core/operations/spec.ts';
import { isActive, type CatalogItem, type Job } from '../../core/workbench/model.ts';
import { canSkipBad } from '../jobs/job-actions.ts';
import { call, query } from '../state/bridge.ts';
import { navigation, type FormRoute } from '../state/navigation.svelte.ts';
import { workbench } from '../state/workbench.svelte.ts';
import { BOXES_READ, fieldsIn, isWays, type DesignOf, type PieceOf, type Way, type Ways } from './design.ts';
import { isGiven, toFormValues, toInput, type FormValue, type Input } from './form-values.ts';
import { Review } from './review.svelte.ts';

export type FormDesign = DesignOf<Form>;
export type Piece = PieceOf<Form>;

const PAUSE_MS = 150;

/** All that the user has entered. Back returns to it. */
class Entries {
  values = $state<Record<string, FormValue>>({});
  /** The title of each switch's way, by the switch's label. */
  ways = $state<Record<string, string>>({});
  /** The checkboxes of a design's own components. */
  options = $state<Record<string, boolean>>({});
  suggested: Record<string, string> = {};
}

const entriesByRoute = new WeakMap<FormRoute, Entries>();

/** One operation's form: its values, what is wrong with them, and the job that it last started. Create it while a component initialises. */
export class Form {
  readonly spec: OperationSpec;
  readonly design: FormDesign;
  readonly switches: Ways[];
  readonly entries: Entries;
  readonly review: Review;
  /** The dataset that the form was opened from. */
  readonly dataset: CatalogItem | undefined;
  /** Inputs that a component works out. They win over the fields. */
  added = $state.raw<Input>({});
  /** Set while a component works those out. */
  preparing: Promise<unknown> | undefined;
  /** Whether `job` was started here, rather than shown from the drawer. */
  submitted = $state(false);
  /** From the first try to send it, empty fields are marked too. */
  tried = $state(false);
  #isSending = $state(false);
  #toReplace = $state<string>();
  #jobId = $state<number>();
  #suggesting: Promise<void> | undefined;

  constructor(spec: OperationSpec, route: FormRoute, design: FormDesign = {}) {
    this.spec = spec;
    this.design = design;
    this.review = new Review(spec.name);
    this.#jobId = route.job;
    const own = design.main?.filter(isWays) ?? [];
    const lacksBoxes = this.field('keepAll') && !own.flatMap(fieldsIn).includes('keepAll');
    this.switches = lacksBoxes ? [...own, BOXES_READ] : own;
    const [item] = [...Object.values(route.input).flat(), navigation.recent[0]].flatMap(
      (path) => workbench.item(String(path)) ?? [],
    );
    this.dataset = item && workbench.ownerOf(item);
    this.entries = entriesByRoute.get(route) ?? new Entries();
    if (!entriesByRoute.has(route)) this.#start(route.input);
    entriesByRoute.set(route, this.entries);

    const sources = $derived(JSON.stringify(spec.fields.map(({ name, role }) => role === 'input' && this.typed[name])));
    const text = $derived(JSON.stringify(this.input));
    $effect(() => {
      void sources;
      // A path may be in the middle of being typed.
      let isWanted = true;
      const pause = this.#suggesting && new Promise((resume) => setTimeout(resume, PAUSE_MS));
      this.#suggesting = pause
        ? pause.then(() => (isWanted ? this.suggestOutputs() : undefined))
        : untrack(() => this.suggestOutputs());
      return () => (isWanted = false);
    });
    $effect(() => {
      void text;
      const timer = setTimeout(() => this.#isSending || this.#review(), PAUSE_MS);
      return () => clearTimeout(timer);
    });
    $effect(() => () => this.review.close());
  }

  /** What the fields say. */
  get typed(): Input {
    const input = toInput(this.spec, this.entries.values);
    for (const ways of this.switches) {
      const { fields } = this.wayOf(ways);
      for (const name of fieldsIn(ways)) {
        if (!fields.includes(name)) Reflect.deleteProperty(input, name);
        else if (this.field(name)?.type === 'boolean') input[name] = true;
      }
    }
    return input;
  }

  get input(): Input {
    return Object.fromEntries(
      Object.entries({ ...this.typed, ...this.added }).filter(([, value]) => value !== undefined),
    );
  }

  get job(): Job | undefined {
    return workbench.job(this.#jobId);
  }

  get isBusy(): boolean {
    return this.job !== undefined && isActive(this.job);
  }

  /** The path that must be replaced for the job to go on. Of some outputs only the job can tell. */
  get blockedBy(): string | undefined {
    const error = this.submitted && this.field('force') ? this.job?.error : undefined;
    return this.#toReplace ?? (error?.code === 'output-exists' ? error.place.path : undefined);
  }

  get canSkipBad(): boolean {
    return this.job !== undefined && canSkipBad(this.job);
  }

  /** Those to show. */
  get problems(): FieldProblem[] {
    const { input, review } = this;
    const found = [...review.problems, ...this.#unfilled()];
    const shown = found.filter(({ field }) => this.tried || field === undefined || isGiven(input[field]));
    return review.outlook?.problem ? [...shown, review.outlook.problem] : shown;
  }

  field(name: string): FieldSpec | undefined {
    return this.spec.fields.find((field) => field.name === name);
  }

  /** The catalog item in a field, or in its first row. */
  itemIn(name: string): CatalogItem | undefined {
    return workbench.item(String([this.typed[name]].flat()[0]));
  }

  wayOf({ label, ways }: Ways): Way {
    return ways.find(({ title }) => title === this.entries.ways[label]) ?? ways[0];
  }

  choose({ label }: Ways, { title, fields, start = {} }: Way): void {
    const { values, ways } = this.entries;
    ways[label] = title;
    for (const name of fields.filter((each) => each in start && String(values[each]) === '')) {
      values[name] = [String(start[name])];
    }
  }

  /** Sets some inputs. `undefined` puts one back to its default. */
  set(input: Input): void {
    const values = toFormValues(this.spec, input);
    for (const name of Object.keys(input).filter((each) => each in values)) this.entries.values[name] = values[name];
  }

  /** Puts dropped files into `target`, or else each into the field that fits. Returns those that fit none. */
  async take(paths: string[], target?: string): Promise<string[]> {
    const left: string[] = [];
    const taken: string[] = [];
    for (const path of paths) {
      const { typed } = this;
      const request = { operation: this.spec.name, path, filled: Object.keys(typed) };
      const field = this.field(target ?? (await query('lookup drop target', request)) ?? '');
      if (!field || (!field.list && taken.includes(field.name))) {
        left.push(path);
        continue;
      }
      const before = field.list ? ((typed[field.name] ?? []) as string[]) : [];
      this.set({ [field.name]: [...before.filter((other) => other !== path), path] });
      taken.push(field.name);
    }
    return left;
  }

  /** Queues the job, unless something is wrong or an output must be replaced first. Resolves to whether the input is sound. */
  async submit({ force = false } = {}): Promise<boolean> {
    if (this.#isSending || this.isBusy) return true;
    this.dismiss();
    this.#isSending = this.tried = true;
    try {
      await tick();
      await this.#suggesting;
      // The component shows why it failed. Without its inputs the job would do something else.
      const [prepared] = await Promise.allSettled([this.preparing]);
      const { input } = this;
      if (!(await this.#review()) || this.#unfilled().length > 0 || prepared.status === 'rejected') return false;
      this.#toReplace = force ? undefined : this.review.existing?.error.place.path;
      if (this.#toReplace) return true;
      this.#jobId = await call('jobs.submit', {
        operation: this.spec.name,
        input: force ? { ...input, force } : input,
      });
      this.submitted = true;
      await this.design.after?.(this);
      return true;
    } finally {
      this.#isSending = false;
    }
  }

  dismiss(): void {
    this.#jobId = this.#toReplace = undefined;
  }

  #start(given: Input): void {
    // A job that is run again has its output, and must stay as it was.
    const isFresh = given.out === undefined;
    const input = isFresh && this.design.start ? this.design.start(given, this) : given;
    this.entries.values = toFormValues(this.spec, input);
    for (const ways of this.switches) {
      const named = fieldsIn(ways).filter((name) => isGiven(input[name]));
      const holding = ways.ways.find(({ fields }) => named.every((name) => fields.includes(name)));
      const way = holding ?? ways.ways.findLast(({ fields }) => named.some((name) => fields.includes(name)));
      if (isFresh && named.length === 0) this.choose(ways, ways.ways[0]);
      else this.entries.ways[ways.label] = (way ?? ways.ways[0]).title;
    }
  }

  #unfilled(): FieldProblem[] {
    const error: ErrorData = { code: 'usage', message: 'Fill this in', reason: 'Fill this in', place: {} };
    const needed = this.switches.flatMap((ways) => this.wayOf(ways).needs ?? []);
    return needed.filter((field) => !isGiven(this.typed[field])).map((field) => ({ field, error }));
  }

  #review(): Promise<boolean> {
    const { input, design, spec } = this;
    // Only a package's card depends on its name.
    const { out: _out, ...rest } = input;
    return this.review.run(input, design.hasForecast ? (spec.name === 'export' ? input : rest) : undefined);
  }

  /** Fills the outputs that the user has not chosen. */
  async suggestOutputs(): Promise<void> {
    const { entries } = this;
    const suggestions = await call('jobs.suggestOutputs', { operation: this.spec.name, input: this.input });
    for (const [name, path] of Object.entries(suggestions)) {
      if (String(entries.values[name]) === (entries.suggested[name] ?? '')) entries.values[name] = [path];
    }
    entries.suggested = suggestions;
  }
}
