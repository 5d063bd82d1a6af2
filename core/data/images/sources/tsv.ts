// Feature TSVs. The main thread only hands out stretches of bytes; workers find the lines in them.
import { statSync } from 'node:fs';
import { at, BoxwoodError } from '../../../base/errors.ts';
import { asBuffer } from '../../../formats/bytes/byte-source.ts';
import { linesIn, linesStartingIn, MAX_LINE_BYTES, wholeLines } from '../../../formats/bytes/lines.ts';
import { openBytes } from '../../../formats/bytes/open.ts';
import { asUtf8 } from '../../../formats/text/decode.ts';
import { nameIn, openKeyedJson, tsvSideFiles } from './side-files.ts';
import type { FeatureFormat, FloatType, ItemReader, Pass, SourceFile, SourceItem } from './source.ts';
import { dialectOfFile, TSV_TITLES, type TsvDialect } from './tsv-layouts.ts';
import { ROW_DECODERS, splitFields } from './tsv-rows.ts';

const ITEM_BYTES = 6 << 20;
const MAX_COLUMNS = 64;
const LONGEST_HEADING_BYTES = 300;

interface TsvFile {
  format: 'tsv';
  title: string;
  path: string;
  layout: keyof typeof TSV_TITLES;
  separator: string;
  side: { labels?: string; sizes?: string };
  sideEncoding?: string;
}

export interface TsvItem extends TsvFile, Omit<SourceItem, 'format'> {
  /** Whole lines, or the stretch of the file in which the lines start. */
  content: Uint8Array | { start: number; end: number };
}

const BARE_CR = 'its lines end in a bare CR; save it with LF or CRLF';

export const NO_FEATURES =
  'this TSV lists boxes and labels, but no box has a "feature"; the features are in another file';

export const tsvFormat: FeatureFormat<TsvItem> = {
  name: 'tsv',
  matches: ({ path }) => (dialectOfFile(path)?.layout ?? '') in TSV_TITLES,
  items: tsvItems,
  reader: tsvReader,
  filesRead: (file) => [file.path, ...Object.values(tsvSideFiles(file))],
  mayBeUntyped: true,
};

function describeTsv(file: SourceFile, dialect: TsvDialect | undefined, encoding?: string): TsvFile {
  const { path } = file;
  if (!dialect || dialect.layout === 'labels' || dialect.layout === 'sizes')
    throw new BoxwoodError('missing-field', NO_FEATURES, { path });
  const { layout, separator, isWide } = dialect;
  const side = needsSideFiles(dialect) ? tsvSideFiles(file) : {};
  const sideEncoding = isWide ? undefined : encoding;
  return { format: 'tsv', title: TSV_TITLES[layout], path, layout, separator, side, sideEncoding };
}

export function needsSideFiles({ layout }: Pick<TsvDialect, 'layout'>): boolean {
  return layout !== 'butd' && layout !== 'lxmert';
}

async function* tsvItems(file: SourceFile, { encoding }: Pass): AsyncGenerator<TsvItem> {
  const dialect = dialectOfFile(file.path);
  const { size } = statSync(file.path);
  if (dialect && (dialect.isWide || encoding)) {
    let read = 0;
    const chunks = openBytes(file.path, (fileBytes) => (read = fileBytes));
    return yield* streamedTsvItems(file, dialect, chunks, () => read / size, encoding);
  }
  const tsv = describeTsv(file, dialect);
  for (let start = 0; start < size; start += ITEM_BYTES) {
    const end = Math.min(size, start + ITEM_BYTES);
    yield { ...tsv, content: { start, end }, continues: start > 0, through: end / size };
  }
}

/** For a TSV that can only be read from its start, because it is in an archive or must be decoded. */
export async function* streamedTsvItems(
  file: SourceFile,
  dialect: TsvDialect,
  chunks: AsyncIterable<Buffer>,
  through: () => number,
  encoding?: string,
): AsyncGenerator<TsvItem> {
  const tsv = describeTsv(file, dialect, encoding);
  const text = dialect.isWide || encoding ? asUtf8(chunks, file.path, { encoding }) : chunks;
  let continues = false;
  for await (const content of wholeLines(text, MAX_LINE_BYTES, ITEM_BYTES)) {
    yield { ...tsv, content, continues, through: through() };
    continues = true;
  }
}

/** The reader remembers the side files of the TSV that it saw last. */
function tsvReader(featureType: FloatType = 'float32'): ItemReader<TsvItem> {
  const opened: Partial<Record<'labels' | 'sizes', { path: string; get(key: string): unknown }>> = {};
  return ({ path, layout, separator, side, sideEncoding, content, continues }, visit) => {
    const sideValue = (role: 'labels' | 'sizes', name: string): unknown => {
      const sidePath = side[role];
      if (sidePath && opened[role]?.path !== sidePath)
        opened[role] = { path: sidePath, get: openKeyedJson(sidePath, sideEncoding) };
      return sidePath && opened[role]?.get(name);
    };
    const lines =
      content instanceof Uint8Array
        ? linesIn(asBuffer(content))
        : linesStartingIn(path, content.start, content.end).map(([line]) => line);
    let line = 0;
    let isAtTop = !continues;
    at({ path }, () => {
      for (const bytes of lines) {
        line++;
        const fields = splitFields(bytes, separator.charCodeAt(0), MAX_COLUMNS);
        if (fields.length === 0 || (isAtTop &&= isHeading(bytes, fields))) continue;
        const name = nameIn(fields);
        visit({
          name: rowName(name, layout),
          place: { path, line, key: name },
          ownsBuffers: true,
          decode: () => {
            try {
              return ROW_DECODERS[layout](fields, featureType, (role) => sideValue(role, name));
            } catch (error) {
              throw /\r[^\r]/.test(bytes.toString('latin1')) ? new BoxwoodError('unsupported-format', BARE_CR) : error;
            }
          },
        });
      }
    });
    return line;
  };
}

/** LXMERT's names keep the capitals of COCO's photos, and its keys do not. */
export function rowName(name: string, layout: TsvItem['layout']): string {
  return layout === 'lxmert' ? name.toLowerCase() : name;
}

/** A title or the names of the columns. Even a short row of data has a number or JSON, or is a bare image name. */
function isHeading(line: Buffer, fields: Buffer[]): boolean {
  return (
    line.length < LONGEST_HEADING_BYTES &&
    !fields.some((field) => /^[[{]|^\d+(\.0*)?$|^\S*\d{5}\S*$/.test(field.toString()))
  );
}
