export interface FormRoute {
  view: 'form';
  operation: string;
  input: Record<string, unknown>;
  /** A job whose progress or failure the form starts by showing. */
  job?: number;
}

export type Route =
  | { view: 'home' }
  /** `key` is a record for the view to start at. */
  | { view: 'dataset'; path: string; key?: string }
  | FormRoute;

/** Where the centre of the window is, and has been. */
class Navigation {
  #routes = $state.raw<Route[]>([{ view: 'home' }]);
  #position = $state(0);

  readonly route = $derived(this.#routes[this.#position]);
  readonly canGoBack = $derived(this.#position > 0);
  readonly canGoForward = $derived(this.#position < this.#routes.length - 1);

  go(route: Route): void {
    this.#routes = [...this.#routes.slice(0, this.#position + 1), route];
    this.#position++;
  }

  openDataset(path: string, key?: string): void {
    this.go({ view: 'dataset', path, key });
  }

  openForm(operation: string, input: Record<string, unknown> = {}, job?: number): void {
    this.go({ view: 'form', operation, input, job });
  }

  step(by: -1 | 1): void {
    if (this.#routes[this.#position + by]) this.#position += by;
  }
}

export const navigation = new Navigation();
