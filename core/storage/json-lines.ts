// JSON Lines that Boxwood wrote itself, read by line number.
import { appendFileSync } from 'node:fs';
import { BoxwoodError } from '../base/errors.ts';
import { atOnce, type Steps } from '../base/steps.ts';
import { fileAt, withFile } from '../formats/bytes/file-source.ts';

const CHUNK_BYTES = 4 << 20;

export function appendJsonLines(path: string, values: Iterable<unknown>): void {
  let text = '';
  for (const value of values) {
    text += `${JSON.stringify(value)}\n`;
    if (text.length < CHUNK_BYTES) continue;
    appendFileSync(path, text);
    text = '';
  }
  appendFileSync(path, text);
}

/** With the end of the last line. */
export function* lineStarts(path: string): Steps<number[]> {
  const [file, starts] = [fileAt(path), [0]];
  for (let offset = 0; offset < file.size; offset += CHUNK_BYTES) {
    const chunk = file.read(offset, Math.min(CHUNK_BYTES, file.size - offset));
    for (let at = chunk.indexOf(10); at >= 0; at = chunk.indexOf(10, at + 1)) starts.push(offset + at + 1);
    yield;
  }
  return starts;
}

/** Holds only where each line starts. */
export class JsonLines<Value> {
  readonly path: string;
  readonly #starts: number[];

  constructor(path: string, starts = atOnce(lineStarts(path))) {
    [this.path, this.#starts] = [path, starts];
  }

  get count(): number {
    return this.#starts.length - 1;
  }

  /** Lines [start, end), as far as they exist. */
  slice(start: number, end: number): Value[] {
    const first = Math.max(0, Math.min(start, this.count));
    const last = Math.max(0, Math.min(end, this.count));
    const from = this.#starts[first];
    const to = this.#starts[last];
    const lines = withFile(this.path, (file) => file.read(from, to - from).toString()).split('\n', last - first);
    return lines.map((line, index) => {
      try {
        return JSON.parse(line) as Value;
      } catch (cause) {
        throw new BoxwoodError('bad-json', 'broken JSON', { path: this.path, line: first + index + 1 }, { cause });
      }
    });
  }

  *values(): Generator<Value> {
    for (let start = 0; start < this.count; start += 1024) yield* this.slice(start, start + 1024);
  }
}
