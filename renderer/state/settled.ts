import { isWaiting } from './bridge.ts';

/** One reply often leads to the next call, so calm must last a few frames. */
const CALM_FRAMES = 6;

/** Resolves when the view has all its data and photos, and is drawn. */
export async function untilSettled(): Promise<void> {
  for (let calm = 0; calm < CALM_FRAMES;) {
    await new Promise(requestAnimationFrame);
    calm = isWaiting() || [...document.images].some(({ complete }) => !complete) ? 0 : calm + 1;
  }
}
