import { untrack } from 'svelte';
import { navigation } from './navigation.svelte.ts';

export interface ViewStateOptions<Name> {
  /** Undo and redo cover these: filters, thresholds, bucket edges. */
  undoable?: Name[];
  /** A change to one of these is a step that Back returns from: a query, an opened record. */
  steps?: Name[];
}

/**
 * A view's state, kept through back, forward and a restart. Call it while the view initialises. Values are plain JSON,
 * and are replaced, not mutated. All components of one page share the names.
 */
export function viewState<State extends object>(
  defaults: State,
  { undoable = [], steps = [] }: ViewStateOptions<keyof State> = {},
): State {
  const { state } = untrack(() => navigation.visit);
  const view = {} as State;
  for (const name of Object.keys(defaults) as (keyof State & string)[]) {
    const cell = state.cell(name, defaults[name]);
    const set = (given: unknown): void => {
      const value = $state.snapshot(given);
      if (JSON.stringify(value) === JSON.stringify(cell.value)) return;
      if (steps.includes(name)) navigation.markStep();
      if (undoable.includes(name)) state.keepForUndo(name);
      cell.value = value;
      navigation.remember();
    };
    Object.defineProperty(view, name, {
      enumerable: true,
      get: () => cell.value,
      set: (value) => untrack(() => set(value)),
    });
  }
  return view;
}
