// Writes the lists of ids that `subset --exclude` and `export --exclude` read.
import { writeFileSync } from 'node:fs';

/** One id on each line. If a line would change one of the ids, the file is a JSON list. */
export function idListText(ids: readonly string[]): string {
  const fitLines = ids.every((id) => id !== '' && id === id.trim() && !/^["[{]|\p{Cc}/u.test(id));
  return fitLines ? ids.map((id) => `${id}\n`).join('') : JSON.stringify(ids);
}

export function writeIdList(path: string, ids: readonly string[]): void {
  writeFileSync(path, idListText(ids));
}
