const PAUSE_MS = 150;

/** A slider's value, which follows the hand at once but changes the filter only in a pause. */
export class Dragged {
  #moving = $state<number>();
  #timer: number | undefined;
  readonly #read: () => number;
  readonly #write: (value: number) => void;

  constructor(read: () => number, write: (value: number) => void) {
    [this.#read, this.#write] = [read, write];
  }

  get value(): number {
    return this.#moving ?? this.#read();
  }

  set value(value: number) {
    this.#moving = value;
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => {
      this.#write(value);
      this.#moving = undefined;
    }, PAUSE_MS);
  }
}
