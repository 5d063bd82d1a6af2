// Blocks of codes as Retro keeps them: `<start>-<end>.hdf5`, with the uint8 dataset `data` [rows, code size].
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import type { CallOptions } from '../../compute/vectors/hits.ts';
import { asArray } from '../../formats/bags/bag.ts';
import { openHdf5, writeHdf5 } from '../../formats/bags/hdf5.ts';
import { crc32 } from '../../formats/bytes/deflate.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { splitRows, type Rows } from './feed.ts';

export const CODES_FOLDER = 'add_codes';
export const BLOCK_NAME = /^\d+-\d+\.hdf5$/;
const DATASET = 'data';

export class CodeBlocks {
  readonly all: Rows[];
  readonly #folder: string;
  readonly #digits: number;
  readonly #codeSize: number;
  readonly #stamp: string;

  /** `stamp` names the trained index. A block carries it, so that none made with another is ever added. */
  constructor(workFolder: string, shape: { count: number; blockSize: number; codeSize: number; stamp: string }) {
    this.all = splitRows({ start: 0, end: shape.count }, shape.blockSize);
    this.#folder = join(workFolder, CODES_FOLDER);
    this.#digits = Math.ceil(Math.log10(shape.count)) + 1;
    this.#codeSize = shape.codeSize;
    this.#stamp = shape.stamp;
  }

  pathOf({ start, end }: Rows): string {
    const [from, to] = [start, end].map((row) => String(row).padStart(this.#digits, '0'));
    return join(this.#folder, `${from}-${to}.hdf5`);
  }

  /** Undefined for a block that is absent or damaged. */
  async read(block: Rows): Promise<Uint8Array | undefined> {
    const path = this.pathOf(block);
    if (!existsSync(path)) return undefined;
    try {
      return closing(await openHdf5(path), ({ bag }) => {
        const codes = asArray(bag.get(DATASET));
        if (!codes || String(codes.shape) !== String([block.end - block.start, this.#codeSize])) return undefined;
        const { bytes } = codes;
        return bag.get('boxwood') === this.#seal(block, bytes) ? bytes : undefined;
      });
    } catch (thrown) {
      if (['permission-denied', 'limit-exceeded'].includes(toBoxwoodError(thrown).code)) throw thrown;
      return undefined;
    }
  }

  write(block: Rows, codes: Uint8Array, work: CallOptions): Promise<void> {
    const shape = [block.end - block.start, this.#codeSize];
    // h5wasm does not take a Buffer for a Uint8Array.
    const data = new Uint8Array(codes.buffer, codes.byteOffset, codes.length);
    return writeOutput({ path: this.pathOf(block), force: true }, work, ({ path }) =>
      writeHdf5(path, { name: DATASET, shape, data }, { boxwood: this.#seal(block, codes) }),
    );
  }

  #seal({ start }: Rows, codes: Uint8Array): string {
    return `${this.#stamp} ${start} ${crc32(codes)}`;
  }
}
