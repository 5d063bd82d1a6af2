import { flushSync } from 'svelte';
import { onTestFinished } from 'vitest';

/** Runs `create` as if a component were initialising. `unmount` ends its effects, and so does the end of the test. */
export function mount<Value>(create: () => Value): { value: Value; unmount(): void } {
  let value;
  const unmount = $effect.root(() => void (value = create()));
  onTestFinished(unmount);
  flushSync();
  return { value, unmount };
}

/** Lets settled promises and the effects that they wake run. */
export async function settle(): Promise<void> {
  await new Promise(setImmediate);
  flushSync();
}
