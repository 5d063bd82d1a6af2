import { contentsNote, isFolder } from '../../base/files.ts';
import { readHead } from './file-source.ts';
import { plainStart } from './gzip.ts';
import { PHOTO_SIGNATURES } from './photo-type.ts';

const HEAD_BYTES = 4096;
const UNPACK = 'unpack it first, or compress it with gzip';

/** What people give in place of a dataset, by its first bytes as Latin-1. */
const SIGNATURES: [start: RegExp, what: string, mediaType?: string][] = [
  [/^version https:\/\/git-lfs/, 'a Git LFS pointer, not the file; run "git lfs pull"'],
  [/^\/annex\/objects\//, 'a git-annex pointer, not the file; run "git annex get"'],
  [
    /^(\xef\xbb\xbf)?\s*<(!doctype html|html|head)\b/i,
    'an HTML page; a download may have saved it in place of the file',
  ],
  [/^(\xef\xbb\xbf)?\s*<\?xml /, 'an XML document'],
  [/^%PDF-\d/, 'a PDF document'],
  ...PHOTO_SIGNATURES,
  [/^(II\*\0|MM\0\*)/, 'a TIFF picture'],
  [/^(\0\0..ftyp|RIFF.{4}(WAVE|AVI )|OggS\0)/s, 'a video, a sound or a photo'],
  [/^BZh\d1AY&SY/, `compressed with bzip2; ${UNPACK}`],
  [/^\xfd7zXZ\0/, `compressed with xz; ${UNPACK}`],
  [/^\(\xb5\/\xfd/, `compressed with zstd; ${UNPACK}`],
  [/^(7z\xbc\xaf|Rar!\p{Cc})/u, 'a 7z or RAR archive; unpack it first'],
  [
    /^(PK\p{Cc}.*(\[Content_Types\]|xl\/|opendocument)|\xd0\xcf\p{Cc}\xe0)/su,
    'a spreadsheet or an office document; save it as CSV',
  ],
  [/^PK\p{Cc}{2}(?<![\t\n\r])/u, 'a zip archive; unpack it first'],
  [/^.{257}ustar[ \0]{1,2}\0/s, 'a tar archive; unpack it first'],
  [/^(\x7fELF|MZ.\0|\xcf\xfa\xed\xfe)/s, 'a program'],
  [/^SQLite format 3\0/, 'an SQLite database'],
  [/^(ARROW1\0|FEA1\0)/, 'an Arrow or Feather file; save it as Parquet'],
  [/^PAR1\p{Cc}(?<![\t\n\r])/u, 'a Parquet file'],
  [/^\x89HDF\r/, 'an HDF5 file'],
  [/^\x93NUMPY/, 'a NumPy array'],
];

/** Such as `this is a PDF document`. Undefined unless the first bytes are those of a well-known kind of file. */
export function whatItIs(head: Buffer): string | undefined {
  const start = plainStart(head).toString('latin1', 0, HEAD_BYTES);
  const what = SIGNATURES.find(([signature]) => signature.test(start))?.[1];
  return what && `this is ${what}`;
}

/** What to tell someone about a file or folder that no reader takes. `expected` follows "not a format". */
export function whyUnknown(path: string, expected = 'that Boxwood knows'): string {
  if (isFolder(path)) {
    const contents = contentsNote(path);
    return contents ? `not a dataset ${expected}${contents}` : 'the folder is empty';
  }
  const head = readHead(path, HEAD_BYTES);
  if (head.length === 0) return 'the file is empty';
  if (head.length > 16 && !head.some(Boolean)) return 'the file starts with zeros only, as an unfinished download does';
  return whatItIs(head) ?? `not a format ${expected}`;
}
