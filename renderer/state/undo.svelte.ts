// Undo for what outlasts a page: a dataset's filter, tags, and changes to the catalog.

/** Changes of one kind that are closer together than this, as in a drag or in typing, are undone as one. */
export const ONE_GESTURE_MS = 500;

export interface Change {
  /** Completes "Undo …": `tagging 37 samples`. */
  label: string;
  /** Names the control, where it sends a stream of changes. */
  gesture?: string;
  undo(): unknown;
  redo(): unknown;
}

type Stamped = Change & { at: number };

const CHANGES_KEPT = 100;

class Changes {
  #done = $state.raw<Stamped[]>([]);
  #undone = $state.raw<Stamped[]>([]);
  /** One at a time, since each may write to a dataset. */
  #queue: Promise<unknown> = Promise.resolve();

  readonly toUndo = $derived(this.#done.at(-1));
  readonly toRedo = $derived(this.#undone.at(-1));

  /** Call it once the change is made. */
  add(change: Change): void {
    const [at, last] = [performance.now(), this.#done.at(-1)];
    const continues = change.gesture !== undefined && change.gesture === last?.gesture && at - last.at < ONE_GESTURE_MS;
    this.#done = continues
      ? this.#done.with(-1, { ...change, undo: last.undo, at })
      : [...this.#done, { ...change, at }].slice(-CHANGES_KEPT);
    this.#undone = [];
  }

  async undo(): Promise<void> {
    const change = this.#done.at(-1);
    if (!change) return;
    [this.#done, this.#undone] = [this.#done.slice(0, -1), [...this.#undone, { ...change, at: performance.now() }]];
    await this.#inTurn(change.undo);
  }

  async redo(): Promise<void> {
    const change = this.#undone.at(-1);
    if (!change) return;
    const redone = { ...change, gesture: undefined, at: performance.now() };
    [this.#done, this.#undone] = [[...this.#done, redone], this.#undone.slice(0, -1)];
    await this.#inTurn(change.redo);
  }

  #inTurn(work: () => unknown): Promise<unknown> {
    return (this.#queue = this.#queue.then(work, work));
  }
}

export const changes = new Changes();
