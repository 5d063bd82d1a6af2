// A flag about the source is obeyed or refused. These are the ones that a file's layout cannot obey.
import { basename } from 'node:path';
import { BoxwoodError } from '../../../base/errors.ts';
import { ROW_NUMBER } from '../tasks.ts';
import { sameName } from '../../../formats/tables/column-names.ts';
import type { RecognizedFile, RecognizedSource, SourceChoice } from './source.ts';

/** Undefined if the file can be read as chosen. */
export function unmetChoice(file: RecognizedFile, choice: SourceChoice): BoxwoodError | undefined {
  const { format, mapping, title } = file;
  if (!mapping) return undefined; // A file without texts, such as VQA's answers.
  if (choice.task && choice.task !== format.task) {
    return new BoxwoodError('bad-value', `it holds ${title}, but --task is ${choice.task}`);
  }
  for (const role of ['id', 'text', 'image', 'target'] as const) {
    const asked = choice[`${role}Field`];
    const fixed = mapping[role];
    if (!asked || file.problem) continue;
    if (asked === ROW_NUMBER && (role === 'text' || role === 'target')) {
      return new BoxwoodError('usage', `--${role}-field needs a column; the row's number is no ${role}`);
    }
    if (fixed && (format.takesFields || sameName(asked, fixed))) continue;
    const rule = fixed ? `whose ${role} is always "${fixed}"` : `which take no ${role} from a column`;
    return new BoxwoodError('usage', `--${role}-field does not apply to ${title}, ${rule}`);
  }
  if (choice.perImage && !file.problem && mapping.image !== ROW_NUMBER) {
    return new BoxwoodError('usage', `--per-image does not apply to ${title}, whose images are named in the file`);
  }
  if (choice.answers && format.task !== 'vqa') {
    const hint = 'If these are questions, add --task vqa.';
    return new BoxwoodError('usage', `--answers does not apply to ${title}`, {}, { hint });
  }
  return undefined;
}

/** For a --split that names no images: each file of texts must have splits to choose from, or be named after it. */
export function requireSplits(files: RecognizedSource[], split: string): void {
  const wordsOf = (text: string): string[] => text.toLowerCase().split(/[^a-z\d]+/);
  const isNamed = (path: string): boolean => wordsOf(basename(path)).some((word) => wordsOf(split).includes(word));
  const other = files.find(({ mapping, hasSplits, path }) => mapping && !hasSplits && !isNamed(path));
  if (!other) return;
  const reason = `--split ${split} has nothing to choose from: the file does not say which split each text is in`;
  throw new BoxwoodError('usage', reason, { path: other.path }, { hint: 'Leave --split out to take all of them.' });
}
