// Work that is written once, as a generator, for callers that can wait for a cancel and for those that cannot.
import { checkpoint, type Context } from './context.ts';

export type Steps<T> = Generator<void, T>;

export function atOnce<T>(steps: Steps<T>): T {
  let step = steps.next();
  while (!step.done) step = steps.next();
  return step.value;
}

export async function stepwise<T>(steps: Steps<T>, context: Pick<Context, 'signal'>): Promise<T> {
  let step = steps.next();
  for (; !step.done; step = steps.next()) await checkpoint(context);
  return step.value;
}
