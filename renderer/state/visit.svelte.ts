import { ONE_GESTURE_MS } from './undo.svelte.ts';

type Values = Record<string, unknown>;

interface Step {
  values: Values;
  at: number;
}

class Cell {
  value = $state.raw<unknown>();

  constructor(value: unknown) {
    this.value = value;
  }
}

/** The state of one entry in the window's history, with its own undo. */
export class VisitState {
  /** One cell for each name, so that a scroll does not wake what reads a filter. */
  readonly #cells: Record<string, Cell | undefined>;
  #undone = $state.raw<Step[]>([]);
  #done = $state.raw<Step[]>([]);
  #lastChange = -Infinity;

  readonly toUndo = $derived(this.#done.at(-1));
  readonly toRedo = $derived(this.#undone.at(-1));

  constructor(values: Values = {}) {
    this.#cells = Object.fromEntries(Object.entries(values).map(([name, value]) => [name, new Cell(value)]));
  }

  cell(name: string, initial?: unknown): Cell {
    return (this.#cells[name] ??= new Cell(initial));
  }

  values(names = Object.keys(this.#cells)): Values {
    return Object.fromEntries(names.map((name) => [name, this.cell(name).value]));
  }

  /** Call before `name` changes. */
  keepForUndo(name: string): void {
    const continues = performance.now() - this.#lastChange < ONE_GESTURE_MS;
    const values = { ...this.values([name]), ...(continues ? this.#done.at(-1)?.values : {}) };
    this.#done = [...this.#done.slice(0, continues ? -1 : undefined), { values, at: performance.now() }];
    this.#undone = [];
    this.#lastChange = performance.now();
  }

  undo(): void {
    [this.#done, this.#undone] = this.#move(this.#done, this.#undone);
  }

  redo(): void {
    [this.#undone, this.#done] = this.#move(this.#undone, this.#done);
  }

  #move(from: Step[], to: Step[]): [Step[], Step[]] {
    const step = from.at(-1)?.values;
    if (!step) return [from, to];
    const reverse = this.values(Object.keys(step));
    for (const [name, value] of Object.entries(step)) this.cell(name).value = value;
    this.#lastChange = -Infinity;
    return [from.slice(0, -1), [...to, { values: reverse, at: performance.now() }]];
  }
}
