/** Keeps the values that were asked for most recently. */
export class Recent<Value> {
  /** The least recent first. */
  readonly #values = new Map<string, Value>();
  readonly #capacity: number;

  constructor(capacity: number) {
    this.#capacity = capacity;
  }

  get(key: string, make: () => Value): Value {
    const value = this.#values.get(key) ?? make();
    this.#values.delete(key);
    this.#values.set(key, value);
    if (this.#values.size > this.#capacity) this.#values.delete(this.entries()[0][0]);
    return value;
  }

  has(key: string): boolean {
    return this.#values.has(key);
  }

  entries(): [string, Value][] {
    return [...this.#values];
  }

  adopt(other: Recent<Value>, isWanted: (key: string) => boolean): void {
    for (const [key, value] of other.entries()) if (isWanted(key)) this.get(key, () => value);
  }
}
