// A queue for what someone is looking at: the newest requests go first, since older ones may have scrolled away.
import { BoxwoodError } from '../base/errors.ts';

/** Requests this close together are one screenful, which keeps its order. */
const WAVE_MS = 150;
const MOST_WAITING = 600;

interface Waiter {
  wave: number;
  signal?: AbortSignal;
  settle(mayRun: boolean): void;
}

export class NewestFirst {
  /** The next to run comes first. */
  readonly #waiting: Waiter[] = [];
  #free: number;
  #wave = -Infinity;

  constructor(atOnce: number) {
    this.#free = atOnce;
  }

  /** Work that is aborted while it waits, or that too much has overtaken, fails as `cancelled`. */
  async run<T>(work: () => Promise<T>, signal?: AbortSignal, now = performance.now()): Promise<T> {
    if (now - this.#wave > WAVE_MS) this.#wave = now;
    if (this.#free > 0) this.#free--;
    else if (!(await this.#turn(signal))) throw new BoxwoodError('cancelled', 'Cancelled');
    try {
      return await work();
    } finally {
      while (this.#waiting[0]?.signal?.aborted) this.#waiting.shift()?.settle(false);
      if (this.#waiting.length > 0) this.#waiting.shift()?.settle(true);
      else this.#free++;
    }
  }

  clear(): void {
    for (const { settle } of this.#waiting.splice(0)) settle(false);
  }

  #turn(signal?: AbortSignal): Promise<boolean> {
    const wave = this.#wave;
    return new Promise((settle) => {
      this.#waiting.splice(this.#waiting.findLastIndex((other) => other.wave === wave) + 1, 0, {
        wave,
        signal,
        settle,
      });
      if (this.#waiting.length > MOST_WAITING) this.#waiting.pop()?.settle(false);
    });
  }
}
