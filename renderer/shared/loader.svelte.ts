import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';

/**
 * Loads a value, and again whenever state that `load` read before its first `await` changes. A new load aborts the
 * last, so the newest reply wins. Create it while a component initialises; it ends with that component.
 */
export class Loader<Value> {
  /** The last value stays while the next one loads. */
  value = $state.raw<Value>();
  error = $state.raw<ErrorData>();
  loading = $state(false);
  #attempt = $state(0);

  /** `load` returns undefined when there is nothing to ask for. */
  constructor(load: (signal: AbortSignal) => Promise<Value> | undefined) {
    $effect(() => {
      void this.#attempt;
      const cancellation = new AbortController();
      const pending = load(cancellation.signal);
      const settle = (value?: Value, error?: ErrorData): void => {
        if (!cancellation.signal.aborted) Object.assign(this, { value, error, loading: false });
      };
      if (pending) this.loading = true;
      else settle();
      pending?.then(settle, (thrown) => settle(undefined, toBoxwoodError(thrown).toData()));
      return () => cancellation.abort();
    });
  }

  retry(): void {
    this.#attempt++;
  }
}
