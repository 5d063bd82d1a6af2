// Binary word2vec: a line "N d", then for each word its text, a space, d float32 and perhaps a line break.
import { BoxwoodError } from '../../../base/errors.ts';
import { counted } from '../../../base/wording.ts';
import { fileAt, readHead } from '../../../formats/bytes/file-source.ts';
import { RowBlocks } from './rows.ts';
import { BLOCK_BYTES, type AnnotatedBlock, type VectorFormat, type VectorSource } from './source.ts';

const HEADER = /^(\d{1,12}) (\d{1,7}) ?\n/;
const MAX_WORD_BYTES = 4096;

export const word2vecFormat: VectorFormat = {
  matches(path: string, head: Buffer): boolean {
    if (!HEADER.test(head.toString('latin1'))) return false;
    const firstValues = /\n[^ ]* (.{0,256})/s.exec(readHead(path, MAX_WORD_BYTES).toString('latin1'))?.[1] ?? '';
    return /[^\t\n\r\x20-\xff]/.test(firstValues) || !/^\s*[-+]?(\d|\.\d|nan|inf)/i.test(firstValues);
  },

  open(path: string): VectorSource {
    const file = fileAt(path);
    const [header, ...numbers] = HEADER.exec(readHead(path).toString('latin1')) as string[];
    const [count, dim] = numbers.map(Number);
    const longestRow = MAX_WORD_BYTES + 4 * dim;

    function* blocks(): Generator<AnnotatedBlock> {
      const collected = new RowBlocks('float32', dim);
      let [offset, rest] = [header.length, file.read(0, 0)];
      for (let row = 0; row < count; row++) {
        if (rest.length < longestRow && offset + rest.length < file.size) {
          rest = file.read(offset, Math.min(BLOCK_BYTES + longestRow, file.size - offset));
        }
        const space = rest.indexOf(0x20);
        const end = space + 1 + 4 * dim;
        if (space < 0 || end > rest.length) {
          throw new BoxwoodError('truncated', `truncated: its first line counts ${counted(count, 'word')}`, { row });
        }
        const word = rest.toString('utf8', rest[0] === 0x0a ? 1 : 0, space);
        collected.add({ dtype: 'float32', shape: [dim], bytes: rest.subarray(space + 1, end) }, word);
        [offset, rest] = [offset + end, rest.subarray(end)];
        if (collected.isFull) yield* collected.take();
      }
      yield* collected.take();
    }

    return { path, format: 'word2vec', dim, dtype: 'float32', count, hasIds: true, blocks };
  },
};
