import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { silentContext } from '../../core/base/context.ts';
import { withTextDb } from '../../core/data/text/text-db.ts';
import { runOperation } from '../../core/operations/run.ts';
import { tempFolder } from './files.ts';
import { writeVocabulary } from './texts.ts';

/** Builds a text DB from files with these contents, and gives the result with its warnings and first records. */
export async function buildFrom(contents, options = {}) {
  const folder = tempFolder();
  const files = contents.map((_, index) => join(folder, `source-${index}`));
  contents.forEach((content, index) => writeFileSync(files[index], content));
  const warnings = [];
  const input = {
    files,
    out: join(folder, 'text.db'),
    tokenizer: writeVocabulary(join(folder, 'vocab.txt')),
    threads: 1,
  };
  const context = { ...silentContext(), warn: (text) => warnings.push(text) };
  const result = await runOperation('text build', { ...input, ...options }, context);
  const records = withTextDb(result.path, (db) => db.ids.slice(0, 20).map((id) => db.read(id)));
  return { ...result, records, warnings: warnings.join('\n') };
}
