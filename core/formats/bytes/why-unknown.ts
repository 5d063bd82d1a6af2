import { contentsNote, isFolder } from '../../base/files.ts';
import { readHead } from './file-source.ts';

/** What to tell someone about a file or folder that no reader takes. */
export function whyUnknown(path: string): string {
  if (isFolder(path)) {
    const contents = contentsNote(path);
    return contents ? `not a dataset that Boxwood knows${contents}` : 'the folder is empty';
  }
  const head = readHead(path).toString('latin1');
  if (head.startsWith('version https://git-lfs')) return 'this is a Git LFS pointer, not the file; run "git lfs pull"';
  return head
    ? `not a format that Boxwood knows; it starts with ${JSON.stringify(head.slice(0, 16))}`
    : 'the file is empty';
}
