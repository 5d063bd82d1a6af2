// The annotation files for which a folder stands.
import { basename, join } from 'node:path';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { contentsNote, isFolder, visibleEntries } from '../../../base/files.ts';
import { someOf } from '../../../base/wording.ts';
import { annotationsKind, NOTES } from '../describe-annotations.ts';
import { recognizeFile } from './formats.ts';
import type { RecognizedFile, SourceChoice } from './source.ts';

/** Two files of texts may be two splits, which must not be mixed unasked. */
export async function annotationsAt(path: string, choice: SourceChoice, context: Context): Promise<string[]> {
  if (!isFolder(path)) return [path];
  const found: RecognizedFile[] = [];
  for (const name of visibleEntries(path).filter((name) => !NOTES.test(name))) {
    const file = join(path, name);
    if (await annotationsKind.matches(file, context))
      found.push(await recognizeFile(file, choice, { ...context, warn() {} }));
  }
  // Lines of prose beside a table are notes, whatever their name.
  const structured = found.filter(({ table }) => table?.container !== 'plain-text');
  const candidates = structured.length > 0 ? structured : found;
  const withTexts = candidates.filter(({ mapping, problem }) => mapping ?? problem);
  if (withTexts.length === 0) {
    throw new BoxwoodError('empty-input', `there are no texts in this folder${contentsNote(path)}`, { path });
  }
  // Answers go with questions, and objects with referring expressions.
  const files = candidates.filter(({ format }) => withTexts.some((file) => file.format === format));
  if (withTexts.length === 1 && new Set(files.map(({ title }) => title)).size === files.length) {
    return files.map((file) => file.path);
  }
  const names = someOf(
    files.map((file) => basename(file.path)),
    12,
  );
  throw new BoxwoodError('ambiguous', `this folder holds several sets of texts; name the files to use: ${names}`, {
    path,
  });
}
