// One row of a table as a sample.
import { BoxwoodError } from '../../../base/errors.ts';
import type { FieldValue, Member, SampleText } from '../../../data/datasets/sample.ts';
import { readStoredSample } from '../../../data/datasets/stored-sample.ts';
import { isPhotoName } from '../../../data/images/image-names.ts';
import { imageIn, textsIn } from '../../../data/text/sources/any-table.ts';
import { fieldsOf } from '../../../data/text/sources/columns.ts';
import { idIn, idText, shown } from '../../../data/text/sources/items.ts';
import { listIn } from '../../../data/text/sources/list-cell.ts';
import { leafOf } from '../../../data/text/sources/text-fields.ts';
import { ROW_NUMBER } from '../../../data/text/tasks.ts';
import { asBuffer } from '../../../formats/bytes/byte-source.ts';
import { photoType } from '../../../formats/bytes/photo-type.ts';
import type { PyDict, PyValue } from '../../../formats/json/python-json.ts';
import { valueAt } from '../../../formats/tables/field-path.ts';
import { URL_START } from '../../../formats/tables/row-likeness.ts';
import { conversationIn } from '../conversation.ts';
import type { Draft } from '../draft.ts';
import type { Intake } from '../format.ts';
import { photoNamed, type PhotoName } from '../naming/photo-name.ts';
import { columnsWith, type TableLayout } from './layout.ts';
import { filesIn } from './parquet-cells.ts';

export interface RowIntake extends Pick<Intake, 'flags' | 'context' | 'passedOver'> {
  sink: Pick<Intake['sink'], 'container'>;
  bad: Pick<Intake['bad'], 'report'>;
}

export type RowReader = (row: PyDict, rowNumber: number, place: Draft['place']) => Draft;

export function isUntyped({ table }: TableLayout): boolean {
  return ['CSV', 'TSV', 'plain-text'].includes(table.container);
}

export function draftReader(layout: TableLayout, { flags, sink }: RowIntake): RowReader {
  const { table, mapping, binary, turns, photoColumns, isStored } = layout;
  const [embedded, files] = [columnsWith(binary, 'photos'), columnsWith(binary, 'files')];
  const textFields = fieldsOf(table, mapping.text);
  const { id: idField = ROW_NUMBER, target } = mapping;
  // The paths that the row reader adds as keys, and the columns that become parts of the sample.
  const noFields = [
    ...Object.values(mapping)
      .flatMap((entry) => fieldsOf(table, entry))
      .filter((name) => !table.columns.includes(name)),
    ...embedded,
    ...files,
    ...(turns ? [turns.column] : []),
    ...((turns ?? isStored) ? photoColumns : []),
  ];
  let container: number | undefined;

  function idOf(row: PyDict, rowNumber: number): string | undefined {
    if (idField.includes('[]')) return undefined;
    if (idField !== ROW_NUMBER && (flags.idField || idText(row.get(idField)))) return idIn(row, idField).trim();
    // Conversations share photos, and a photo in a cell has no path of its own.
    return flags.idField || turns || embedded.length > 0 ? String(rowNumber) : undefined;
  }

  function cellMembers(row: PyDict, field: string, offset: number, stem: string): (Member | PhotoName)[] {
    const held = filesIn(row.get(field));
    // Data-Juicer has the names in a list beside the bytes.
    const isNames = (cell: PyValue): cell is string[] =>
      Array.isArray(cell) &&
      cell.length === held.length &&
      cell.every((name) => typeof name === 'string' && isPhotoName(name));
    return held.flatMap(({ bytes, path, item }) => {
      if (!bytes) return path && embedded.includes(field) ? photoNamed(path) : [];
      const type = isPhotoName(`.${field}`)
        ? field
        : photoType(asBuffer(bytes))?.slice('image/'.length).replace('jpeg', 'jpg');
      const ownName = `${stem}${item === undefined ? '' : `_${item}`}${type ? `.${type}` : ''}`;
      const name = path ?? (item === undefined ? undefined : row.values().find(isNames)?.[item]) ?? ownName;
      container ??= sink.container('parquet', layout.path);
      return { name, container, field, offset, item, size: bytes.length };
    });
  }

  function photosOf(row: PyDict, rowNumber: number, offset: number, stem: string): (Member | PhotoName)[] {
    if (embedded.length === 0)
      return photoColumns.flatMap((column) => namesIn(row, column, rowNumber, layout, flags.perImage));
    const photos = embedded.flatMap((field) =>
      cellMembers(row, field, offset, embedded.length > 1 ? `${stem}_${field}` : stem),
    );
    // img2dataset keeps the rows whose download failed.
    const url = row.get('url');
    return photos.length === 0 && !isStored && typeof url === 'string' && URL_START.test(url)
      ? [photoNamed(url)]
      : photos;
  }

  function textsOf(row: PyDict): SampleText[] {
    const cells = textFields.map((path) => valueAt(row, path.split('[]')[0]) ?? null);
    if (cells.every((cell) => cell === null || listIn(cell)?.length === 0)) return [];
    const [path] = textFields;
    const parent = path.includes('[].') ? path.slice(0, path.lastIndexOf('.')) : undefined;
    return textsIn(row, textFields).map(({ item, text }) => {
      const own = parent && valueAt(item, parent);
      const fields: PyDict = new Map(own instanceof Map ? own : []);
      fields.delete(leafOf(path));
      if (target) fields.set('target', valueAt(item, target) ?? null);
      const id = idField.includes('[]') ? idText(valueAt(item, idField)) : undefined;
      // Padding and line endings are how a file was saved, not what it says.
      return { text: isUntyped(layout) && !layout.hasPaths ? text.trim().replace(/\r\n?/g, '\n') : text, id, fields };
    });
  }

  return (row, rowNumber, place) => {
    const id = isStored ? undefined : idOf(row, rowNumber);
    const [offset, stem] = [place.row ?? 0, id ?? String(rowNumber)];
    const named = photosOf(row, rowNumber, offset, stem);
    const extras = files.flatMap((field) => cellMembers(row, field, offset, `${stem}_${field}`)) as Member[];
    const conversation = turns && !isStored ? conversationIn(row.get(turns.column), turns.column) : undefined;
    const photos = named.length > 0 ? named : (conversation?.photoNames.map(photoNamed) ?? []);
    const texts = conversation?.turns ?? textsOf(row);
    const fields: Map<string, FieldValue> = row;
    for (const name of noFields) if (!isStored || name !== turns?.column) fields.delete(name);
    const stored = isStored ? readStoredSample(fields) : undefined;
    const draft = {
      place,
      rowNumber,
      id,
      photos,
      extras,
      texts,
      ...stored,
      fields: stored ? new Map(stored.fields) : fields,
    };
    if (layout.split !== undefined && !layout.hasSplits) draft.fields.set('split', layout.split);
    return draft;
  };
}

function namesIn(row: PyDict, column: string, rowNumber: number, layout: TableLayout, perImage = 1): PhotoName[] {
  const { prefix, urlColumn } = layout;
  const address = urlColumn && row.get(urlColumn);
  const url = typeof address === 'string' && address !== '' ? address.trim() : undefined;
  if (column === ROW_NUMBER) return [{ id: String(Math.floor(rowNumber / perImage)), prefix, url }];
  const cell = valueAt(row, column) ?? null;
  return (listIn(cell)?.flat(9) ?? [cell]).flatMap((name) => {
    if (name === null || (typeof name === 'string' && name.trim() === '')) return [];
    if (!layout.hasPaths) return { ...imageIn(new Map([[column, name]]), column, prefix), url };
    const path = name instanceof Map ? name.get('path') : name;
    if (typeof path === 'string') return photoNamed(path);
    throw new BoxwoodError('bad-value', `${shown(name)} is not the path of a photo`, { field: column });
  });
}
