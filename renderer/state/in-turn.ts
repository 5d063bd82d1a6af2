// Clicks and keys that change the selection, or act on it, take effect in the order that they were made. Some need an
// answer from the engine first. Without turns, X would miss a range that is still being looked up, or hit the record
// that the next key moves to.
import { tick } from 'svelte';

/** Selects the record under a grid's cursor, if that has not happened for want of its page. */
type CatchUp = () => Promise<void> | undefined;

let last: Promise<unknown> | undefined;
const grids = new Set<CatchUp>();

/** Runs `step` at once, unless an earlier one is unfinished. A step is unfinished until its promise settles. */
export async function inTurn<Value>(step: () => Value | Promise<Value>): Promise<Value> {
  const outcome = last ? last.then(step) : step();
  if (!(outcome instanceof Promise)) return outcome;
  // The views must have followed one step before the next reads them.
  const ended = Promise.allSettled([outcome]).then(async () => {
    await tick();
    if (last === ended) last = undefined;
  });
  last = ended;
  return outcome;
}

/**
 * As `inTurn`, for a step that reads the selection. Keys can take a cursor to a record that has not arrived. The next
 * move need not wait for it, but such a step must.
 */
export function withSelection<Value>(step: () => Value | Promise<Value>): Promise<Value> {
  return inTurn(() => {
    const arrivals = [...grids].flatMap((catchUp) => catchUp() ?? []);
    return arrivals.length === 0 ? step() : Promise.all(arrivals).then(tick).then(step);
  });
}

/** Returns the function that undoes it. */
export function beforeSelectionIsRead(catchUp: CatchUp): () => void {
  grids.add(catchUp);
  return () => void grids.delete(catchUp);
}
