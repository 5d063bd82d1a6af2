// Clicks and keys that change the selection, or act on it, take effect in the order that they were made. Some need an
// answer from the engine first. Without turns, X would miss a range that is still being looked up, or hit the record
// that the next key moves to.
import { tick } from 'svelte';

let last: Promise<unknown> | undefined;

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
