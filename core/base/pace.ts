import type { Progress } from './context.ts';
import { formatBytes, formatCount, formatDuration } from './wording.ts';

/** Earlier than this, a rate says more about starting up than about the work. */
const SETTLING_MS = 500;

/** Works out rate and time left from a job's progress, starting afresh at each stage. */
export class Pace {
  #start: { stage: string; done: number; time: number } | undefined;

  /** `1,204 of 31,783 images, 850/s, 36 s left`. */
  describe({ stage, done, total, unit }: Progress, now: number): string {
    if (this.#start?.stage !== stage) this.#start = { stage, done, time: now };
    const amount = unit === 'bytes' ? formatBytes : formatCount;
    const count =
      amount(done) + (total === undefined ? '' : ` of ${amount(total)}`) + (unit === 'bytes' ? '' : ` ${unit}`);
    const elapsed = now - this.#start.time;
    const perSecond = ((done - this.#start.done) / elapsed) * 1000;
    if (elapsed < SETTLING_MS || !(perSecond > 0)) return count;
    const rate = `${perSecond < 10 ? perSecond.toFixed(1) : amount(perSecond)}/s`;
    if (total === undefined) return `${count}, ${rate}`;
    return `${count}, ${rate}, ${formatDuration(Math.max(1000, ((total - done) / perSecond) * 1000))} left`;
  }
}
