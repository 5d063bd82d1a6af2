import { saveSetting, setting } from './settings.ts';
import { VisitState } from './visit.svelte.ts';

export interface FormRoute {
  view: 'form';
  operation: string;
  input: Record<string, unknown>;
  /** A job whose progress or failure the form starts by showing. */
  job?: number;
}

/** Some records of a dataset, and why those: `Tagged blurry`, `NaN features`. */
export interface IdFilter {
  label: string;
  ids: string[];
}

export interface DatasetRoute {
  view: 'dataset';
  path: string;
  /** Of a dataset: the view, if it is not the samples. */
  tab?: string;
  /** A record for the view to start at. */
  key?: string;
  only?: IdFilter;
}

export type Route = { view: 'home' } | { view: 'job'; id: number } | DatasetRoute | FormRoute;

export interface Visit {
  route: Route;
  state: VisitState;
}

/** A history that is kept in step with this one: a browser's. */
export interface HistoryMirror {
  /** The current visit is about to have another after it. */
  leaving(): void;
  added(): void;
  changed(): void;
  /** It answers with `arrive`. */
  step(by: -1 | 1): void;
}

const VISITS_KEPT = 200;
const RECENT_KEPT = 10;

/** The window's current page, and its history for Back and Forward. */
class Navigation {
  /** Old ones are forgotten, and after a reload only the browser knows the others. The rest keep their positions. */
  #visits = $state.raw<(Visit | undefined)[]>([{ route: { view: 'home' }, state: new VisitState() }]);
  #position = $state(0);
  /** The datasets last shown, newest first. */
  recent = $state.raw<string[]>([]);

  mirror = $state.raw<HistoryMirror>();

  readonly visit = $derived(this.#visits[this.#position] as Visit);
  readonly route = $derived(this.visit.route);
  readonly canGoBack = $derived(this.mirror ? this.#position > 0 : this.#visits[this.#position - 1] !== undefined);
  readonly canGoForward = $derived(this.#position < this.#visits.length - 1);

  get position(): number {
    return this.#position;
  }

  get length(): number {
    return this.#visits.length;
  }

  go(route: Route, values?: Record<string, unknown>): void {
    this.#endWith(this.visit, { route, state: new VisitState(values) });
    if (route.view === 'dataset') this.keepRecent([route.path, ...this.recent.filter((path) => path !== route.path)]);
    this.remember();
  }

  /** Takes the place of the current page, so that Back does not return to it. */
  replace(route: Route, values?: Record<string, unknown>): void {
    this.#visits = this.#visits.with(this.#position, { route, state: new VisitState(values) });
    this.remember();
  }

  keepRecent(paths: string[]): void {
    this.recent = paths.slice(0, RECENT_KEPT);
    saveSetting('recent', this.recent);
  }

  /** Shows a dataset as it was left, or afresh at one record. `values` sets some of its view's state. */
  openDataset(path: string, key?: string, values?: Record<string, unknown>): void {
    const left = key === undefined ? setting<object>(`view:${path}`) : {};
    this.go({ view: 'dataset', path, key }, { ...left, ...values });
  }

  /** Shows a view of the dataset itself, or one that has no attachment to show yet. */
  openTab(path: string, tab: string, values?: Record<string, unknown>): void {
    this.go({ view: 'dataset', path, tab }, { ...setting<object>(`view:${path}`), ...values });
  }

  /** Shows only these records of a dataset. */
  openRecords(path: string, only: IdFilter): void {
    this.go({ view: 'dataset', path, only });
  }

  openForm(operation: string, input: Record<string, unknown> = {}, job?: number): void {
    this.go({ view: 'form', operation, input, job });
  }

  openJob(id: number): void {
    this.go({ view: 'job', id });
  }

  step(by: -1 | 1): void {
    if (!(by < 0 ? this.canGoBack : this.canGoForward)) return;
    if (this.mirror) return this.mirror.step(by);
    this.#position += by;
    this.remember();
  }

  /** The mirror has moved. `saved` is what it kept of that visit, and `length` how many there are at least. */
  arrive(position: number, saved: Visit, length: number): void {
    // Until there is a mirror, the start page only stands in for whatever came first.
    const known = this.mirror ? this.#visits : [];
    const visits = Array.from({ length: Math.max(length, position + 1) }, (_, place) => known[place]);
    this.#visits = visits.with(position, known[position] ?? saved);
    this.#position = position;
    this.remember();
  }

  /** Leaves a copy of the page as it is now for Back to return to. The page stays mounted. */
  markStep(): void {
    const { visit } = this;
    this.#endWith({ route: visit.route, state: new VisitState(visit.state.values()) }, visit);
  }

  /** Saves the page for the next launch. A page that shows `only` some records does not overwrite the saved view. */
  remember(): void {
    const { route, state } = this.visit;
    this.mirror?.changed();
    if (route.view === 'home') saveSetting('page', null);
    if (route.view !== 'dataset') return;
    saveSetting('page', route.path);
    if (!route.only) saveSetting(`view:${route.path}`, state.values());
  }

  #endWith(left: Visit, added: Visit): void {
    this.mirror?.leaving();
    this.#visits = [...this.#visits.slice(0, this.#position), left, added].fill(undefined, 0, -VISITS_KEPT);
    this.#position++;
    this.mirror?.added();
  }
}

export const navigation = new Navigation();
