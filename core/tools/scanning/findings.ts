// The cache's small facts in typed arrays, by the numbers of its files and pictures.
import { BoxwoodError } from '../../base/errors.ts';
import { numberOfProblem, UNSCANNED } from './problems.ts';
import type { ScanCache } from './scan-cache.ts';

/** For lossy formats that do not say how coarse they are: about JPEG's at quality 55. */
const USUAL_STEP = 12;

type Cell<Value> = Value | null;
type FileRow = [number, Cell<number>, Cell<string>];
type PictureRow = [number, Cell<string>, Cell<number>, Cell<number>, number, Cell<number>, Cell<string>, number];

export class Findings {
  /** By file. The picture is 0 if the file could not be read. */
  readonly pictureOf: Uint32Array;
  readonly problemOf: Uint8Array;
  /** By picture. A size is 0 if it is unknown. */
  readonly width: Uint32Array;
  readonly height: Uint32Array;
  readonly bytes: Uint32Array;
  readonly step: Float32Array;
  readonly isDecoded: Uint8Array;
  readonly #format: Uint8Array;
  readonly #formats: Cell<string>[] = [null];

  constructor(cache: ScanCache) {
    const [files, pictures] = [cache.count('files'), cache.count('pictures')];
    this.pictureOf = new Uint32Array(files);
    this.problemOf = new Uint8Array(files);
    this.width = new Uint32Array(pictures);
    this.height = new Uint32Array(pictures);
    this.bytes = new Uint32Array(pictures);
    this.step = new Float32Array(pictures);
    this.isDecoded = new Uint8Array(pictures);
    this.#format = new Uint8Array(pictures);
    const problems = new Uint8Array(pictures);
    const rows = <Row>(sql: string): Iterable<Row> => cache.db.prepare<[], Row>(sql).raw().iterate();
    const columns = 'number, format, width, height, bytes, step, problem, hash NOT NULL';
    for (const row of rows<PictureRow>(`SELECT ${columns} FROM pictures`)) {
      const [picture, format, width, height, bytes, step, problem, isDecoded] = row;
      if (!this.#formats.includes(format)) this.#formats.push(format);
      this.#format[picture] = this.#formats.indexOf(format);
      this.width[picture] = width ?? 0;
      this.height[picture] = height ?? 0;
      this.bytes[picture] = bytes;
      this.step[picture] = step ?? USUAL_STEP;
      this.isDecoded[picture] = isDecoded;
      problems[picture] = numberOfProblem(problem);
    }
    for (const [file, picture, problem] of rows<FileRow>('SELECT number, picture, problem FROM files')) {
      if (picture !== null && !(picture < pictures))
        throw new BoxwoodError('corrupt', 'a picture is lost', { path: cache.folder });
      this.pictureOf[file] = picture ?? 0;
      this.problemOf[file] = picture ? problems[picture] : numberOfProblem(problem ?? UNSCANNED);
    }
  }

  formatOf(picture: number): Cell<string> {
    return this.#formats[this.#format[picture]];
  }

  /** Negative if the first is better: more pixels, then finer compression, then more bytes. */
  compare(first: number, second: number): number {
    const { width, height, step, bytes } = this;
    const pixels = width[second] * height[second] - width[first] * height[first];
    return pixels || step[first] - step[second] || bytes[second] - bytes[first];
  }
}
