// Files that name a detector's classes.
import { BoxwoodError } from '../../base/errors.ts';
import { readWholeText } from '../../formats/text/text-input.ts';

/** As bottom-up-attention names them. */
export const CLASS_NAMES_FILE = 'objects_vocab.txt';
export const ATTRIBUTE_NAMES_FILE = 'attributes_vocab.txt';
const MAX_NAMES_BYTES = 4 << 20;

/** One class to a line. Of synonyms such as `tv,television`, the first is the name. */
export async function readVocabulary(path: string): Promise<string[]> {
  const text = (await readWholeText(path, MAX_NAMES_BYTES)).trimEnd();
  if (text === '' || /^\s*[[{]\s*["{]/.test(text)) {
    throw new BoxwoodError('unknown-format', 'class names must be a text file with one name on each line', { path });
  }
  return text.split(/\r\n?|\n/).map((line) => line.split(',')[0].trim());
}
