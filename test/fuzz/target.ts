// The two kinds of target. Given a folder, each makes `cases`, an arbitrary, and `run`, which throws on a defect.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import * as fc from 'fast-check';
import { BoxwoodError } from '../../core/base/errors.ts';
import { damaged, edits } from './damage.ts';

/** Something that holds for every value, such as a round trip. */
export function property(values, check) {
  return (folder) => ({
    cases: values,
    async run(value) {
      await check(value, folder);
      return 'read';
    },
  });
}

/**
 * Damaged files must give a value or a clear error. `prepare(folder)` gives the samples:
 * - `name`: the file, under the folder.
 * - `content`: its bytes, unless `prepare` has written it.
 * - `wrap`: makes the file from the damaged content, so that a checksum does not hide what is behind it.
 * - `parse(bytes)`, or else `reads`: functions of the file's path, whose errors must name a file.
 */
export function damagedFiles(prepare) {
  return async (folder) => {
    const samples = (await prepare(folder)).map(({ name, content, wrap = (bytes) => bytes, parse, reads }) => {
      const path = join(folder, name);
      mkdirSync(dirname(path), { recursive: true });
      const bytes = content === undefined ? readFileSync(path) : Buffer.from(content);
      const write = (changed) => writeFileSync(path, wrap(changed));
      write(bytes);
      return { path, bytes, write, needsPath: !parse, reads: reads ?? [() => parse(readFileSync(path))] };
    });
    // A sample that is refused as it stands would test nothing.
    for (const { path, reads } of samples) for (const read of reads) await read(path);

    return {
      cases: fc.record({ sample: fc.constantFrom(...samples), chosen: edits }),
      async run({ sample: { path, bytes, write, needsPath, reads }, chosen }, onFile) {
        write(damaged(bytes, chosen));
        onFile(path);
        let outcome = 'read';
        for (const read of reads) {
          try {
            await read(path);
          } catch (error) {
            requireClear(error, needsPath);
            outcome = 'refused';
          }
        }
        return outcome;
      },
      restore: ({ sample }) => sample.write(sample.bytes),
    };
  };
}

function requireClear(error, needsPath) {
  if (!(error instanceof BoxwoodError) || error.code === 'internal' || error.code === 'out-of-memory') {
    throw error;
  }
  if (needsPath && !error.place.path && error.code !== 'usage') {
    throw Object.assign(error, { message: `The error names no file: ${error.message}` });
  }
}
