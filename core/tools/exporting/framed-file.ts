import { Appender } from '../../storage/appender.ts';
import type { ShardWriter } from './format.ts';

/** A file that is its batches' bytes, with fixed text before, between and after them. */
export function framedFile(path: string, { start = '', between = '', end = '' } = {}): ShardWriter<Uint8Array> {
  const file = new Appender(path);
  let separator = start;
  return {
    add({ payload }) {
      file.append(Buffer.from(separator));
      file.append(payload);
      separator = between;
    },
    finish() {
      file.append(Buffer.from(end));
      return file.finish(new Uint8Array());
    },
    close: () => file.close(),
  };
}
