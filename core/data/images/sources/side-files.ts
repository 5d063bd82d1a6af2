// The files beside a source that complete it: labels, image sizes, and tables of ids.
import { basename, dirname, join } from 'node:path';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { isFile, visibleEntries } from '../../../base/files.ts';
import { readFileRange } from '../../../formats/bytes/file-source.ts';
import { linesStartingIn } from '../../../formats/bytes/lines.ts';
import { decodeText } from '../../../formats/text/decode.ts';
import type { SourceFile } from './source.ts';
import { dialectOfFile } from './tsv-layouts.ts';
import { parseJsonField, splitFields } from './tsv-rows.ts';

const TAB = 0x09;
const ROLE = /features?|predictions?|labels?/i;

function findBeside(
  { path, beside }: SourceFile,
  names: string[],
  fits: (path: string) => boolean = () => true,
): string | undefined {
  const folders = beside ? [dirname(path), beside] : [dirname(path)];
  const candidates = folders.flatMap((folder) => names.map((name) => join(folder, name)));
  return candidates.find((candidate) => candidate !== path && isFile(candidate) && fits(candidate));
}

/** `train.feature.tsv` goes with `train.label.tsv` and `train.hw.tsv`, and `features.tsv` with `predictions.tsv`. */
export function tsvSideFiles(file: SourceFile): { labels?: string; sizes?: string } {
  const name = basename(file.path).replace(/\.gz$/i, '');
  const named = (role: string): string =>
    ROLE.test(name) ? name.replace(ROLE, role) : name.replace(/(\.tsv)?$/, `.${role}.tsv`);
  const holds =
    (...layouts: string[]) =>
    (path: string): boolean =>
      layouts.includes(dialectOfFile(path)?.layout ?? '');
  return {
    labels: findBeside(file, ['label', 'labels', 'predictions', 'prediction'].map(named), holds('labels', 'objects')),
    sizes: findBeside(file, [named('hw'), 'hw.tsv'], holds('sizes')),
  };
}

/** `train36.hdf5` goes with `train36_imgid2idx.pkl`. A renamed file takes the only table there is. */
export function idTableOf(file: SourceFile): string | undefined {
  const neighbours = visibleEntries(dirname(file.path));
  const tables = neighbours.filter((name) => name.endsWith('imgid2idx.pkl'));
  const isOnlyPair = tables.length === 1 && neighbours.filter((name) => /\.(h5|hdf5)$/i.test(name)).length <= 1;
  return findBeside(file, [idTableName(file.path), ...(isOnlyPair ? tables : [])]);
}

export function idTableName(path: string): string {
  return `${basename(path).replace(/\.[^.]*$/, '')}_imgid2idx.pkl`;
}

/** A TSV of keys and JSON, by key. Only the places of its lines are kept, since it can be as large as the features. */
export function openKeyedJson(path: string, encoding?: string): (key: string) => unknown {
  if (dialectOfFile(path)?.isWide)
    throw new BoxwoodError('unsupported-format', 'it is in UTF-16 or UTF-32; save it as UTF-8', { path });
  const fieldsOf = (line: Buffer, most: number): Buffer[] =>
    splitFields(encoding ? Buffer.from(decodeText(line, encoding)) : line, TAB, most);
  const lines = new Map<string, { offset: number; length: number; line: number }>();
  let line = 0;
  for (const [bytes, offset] of linesStartingIn(path, 0, Infinity))
    lines.set(nameIn(fieldsOf(bytes, 1)), { offset, length: bytes.length, line: ++line });
  return (key) => {
    const found = lines.get(key);
    if (!found) return undefined;
    const [, json = Buffer.alloc(0)] = fieldsOf(readFileRange(path, found.offset, found.length), 2);
    return at({ path, line: found.line }, () => parseJsonField(json));
  };
}

/** Longer than any key, so that such a name is refused and not shortened. */
const LONGEST_NAME_BYTES = 4096;

export function nameIn(fields: Buffer[]): string {
  return (
    fields
      .at(0)
      ?.toString('utf8', 0, LONGEST_NAME_BYTES)
      .replace(/^\uFEFF"?(.*?)"?$/, '$1')
      // pandas spells whole numbers so, once a column has a gap.
      .replace(/^(\d+)\.0+$/, '$1') ?? ''
  );
}
