import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { boxwoodJson } from '../support/cli.ts';
import { tempFolder } from '../support/files.ts';
import { cocoCaptions, textBuildInput } from '../support/texts.ts';

// Tests that import the source never see how the bundle finds a worker thread's task, and small inputs start no thread.
test('a text DB that is large enough for worker threads builds and checks from the bundle', () => {
  const { files, out, tokenizer } = textBuildInput(tempFolder(), cocoCaptions({ images: 12_000, perImage: 5 }));
  const built = [1, 2].map((threads) => {
    boxwoodJson(['text', 'build', ...files, '--tokenizer', tokenizer, '--out', out, `--threads=${threads}`, '--force']);
    return readFileSync(join(out, 'data.mdb'));
  });
  expect(built[0].equals(built[1])).toBe(true);
  boxwoodJson(['check', out, '--threads=2']);
});
