// Writes the lists of ids that `subset --exclude` and `export --exclude` read.
import { writeFileSync } from 'node:fs';
import { idListText } from './id-list-text.ts';

export function writeIdList(path: string, ids: readonly string[]): void {
  writeFileSync(path, idListText(ids));
}
