// Vectors as the rows of a table: their ids, what is known of them, and a glimpse of their values.
import { BadItems } from '../../base/bad-items.ts';
import { checkpoint, type Context } from '../../base/context.ts';
import { isFile } from '../../base/files.ts';
import { finderFor, unlinkedError } from '../../data/datasets/attached-ids.ts';
import { withDataset } from '../../data/datasets/dataset.ts';
import { plainFields } from '../../data/datasets/field-values.ts';
import { isIndex, locateIndex } from '../../data/index-files/locate.ts';
import { openVectorSources } from '../../data/vectors/sources/formats.ts';
import type { AnnotatedBlock, Metadata } from '../../data/vectors/sources/source.ts';
import { isStore, VectorStore } from '../../data/vectors/store/vector-store.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import { sliceRows, type NdArray } from '../../formats/arrays/ndarray.ts';
import { isNpy, storedNpy } from '../../formats/arrays/npy.ts';
import { fileAt, readHead } from '../../formats/bytes/file-source.ts';
import { OpenCache } from '../../storage/open-cache.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import type { Page, PageRange } from './page.ts';

const VALUES_SHOWN = 32;
const LONGEST_CELL = 500;
/** Of a format that can only be read from its start. */
const MOST_ROWS_KEPT = 50_000;

export interface VectorRow {
  row: number;
  /** Absent where the vectors have only their row numbers. */
  id?: string;
  /** Euclidean. */
  length: number;
  /** The first few. */
  values: Float32Array;
  /** The file's other columns and its sample's fields, as text. */
  cells: Record<string, string>;
  /** A file, for a store of embedded photos. */
  photo?: string;
  /** In the dataset that names them. */
  sample?: { id: string; text?: string; photo?: number };
}

export interface VectorList {
  path: string;
  count: number;
  /** Of a file with several arrays, or a folder with two sides. */
  column?: string;
  dataset?: string;
}

/** `total` is less than `count` where only the first rows can be listed. */
export async function vectorRows(list: VectorList & PageRange, context: Context): Promise<Page<VectorRow>> {
  const { path, offset, limit, dataset } = list;
  const end = Math.min(offset + limit, list.count);
  const direct = offset < end ? readDirectly(path, offset, end) : [];
  const items = direct ?? (await readers.get(path)(list.column).slice(offset, end, context));
  const total = direct ? list.count : Math.min(list.count, MOST_ROWS_KEPT);
  return { total, items: dataset === undefined ? items : await withSamples(items, list, dataset) };
}

const stores = new OpenCache((path) => new VectorStore(path));

function readDirectly(path: string, start: number, end: number): VectorRow[] | undefined {
  if (isStore(path)) {
    const store = stores.get(path);
    const ids = store.facts.numbered && store.facts.nextNumber === undefined ? undefined : store.ids(start, end);
    const block = { vectors: sliceRows(store.vectors, start, end), ids, metadata: store.metadata?.slice(start, end) };
    const links = store.facts.model && resolveProvenance(path)?.links;
    return rowsOf(block, start).map((row) => {
      const { path: photo, ...cells } = row.cells;
      return links && photo ? { ...row, cells, photo: links.placeInside(photo) } : row;
    });
  }
  const array = isFile(path) && isNpy(readHead(path)) ? plainMatrix(path) : undefined;
  return array && rowsOf({ vectors: array.rows(start, end) }, start);
}

function plainMatrix(path: string): ReturnType<typeof storedNpy> | undefined {
  try {
    const array = storedNpy(fileAt(path));
    return array.shape.length === 2 ? array : undefined;
  } catch {
    // It may hold objects or records, which the reader of vectors knows.
    return undefined;
  }
}

const readers = new OpenCache((path) => {
  const byColumn = new Map<string | undefined, FirstRows>();
  return (column?: string): FirstRows => {
    if (!byColumn.has(column))
      byColumn.set(column, new FirstRows(isIndex(path) ? locateIndex(path).file : path, column));
    return byColumn.get(column) as FirstRows;
  };
}, 2);

/** Each time it must read from the start again, it goes on four times as far. */
class FirstRows {
  readonly #path: string;
  readonly #column: string | undefined;
  #rows: VectorRow[] = [];

  constructor(path: string, column?: string) {
    [this.#path, this.#column] = [path, column];
  }

  async slice(start: number, end: number, context: Context): Promise<VectorRow[]> {
    if (this.#rows.length >= Math.min(end, MOST_ROWS_KEPT)) return this.#rows.slice(start, end);
    const rows = await this.#read(Math.min(4 * end, MOST_ROWS_KEPT), context);
    if (rows.length > this.#rows.length) this.#rows = rows;
    return rows.slice(start, end);
  }

  async #read(count: number, context: Context): Promise<VectorRow[]> {
    const rows: VectorRow[] = [];
    for (const source of await openVectorSources([this.#path], { column: this.#column })) {
      for await (const block of source.blocks({ bad: new BadItems(false), context, withMetadata: true, threads: 1 })) {
        await checkpoint(context);
        const vectors = sliceRows(block.vectors, 0, Math.min(block.vectors.shape[0], count - rows.length));
        for (const row of rowsOf({ ...block, vectors }, rows.length)) rows.push(row);
        if (rows.length === count) return rows;
      }
    }
    return rows;
  }
}

function rowsOf({ vectors, ids, metadata }: AnnotatedBlock, first: number): VectorRow[] {
  return Array.from({ length: vectors.shape[0] }, (_, index) => ({
    row: first + index,
    id: ids && String(ids[index]),
    ...glimpseOf(sliceRows(vectors, index, index + 1)),
    cells: cellsOf(metadata?.[index] ?? {}),
  }));
}

function glimpseOf(vector: NdArray): Pick<VectorRow, 'length' | 'values'> {
  const values = toFloat32(vector);
  return {
    length: Math.sqrt(values.reduce((sum, value) => sum + value * value, 0)),
    values: values.slice(0, VALUES_SHOWN),
  };
}

function cellsOf(metadata: Metadata): Record<string, string> {
  const textOf = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  return Object.fromEntries(
    Object.entries(metadata).map(([name, value]) => [name, textOf(value ?? '').slice(0, LONGEST_CELL)]),
  );
}

function withSamples(rows: VectorRow[], { path, column }: VectorList, folder: string): Promise<VectorRow[]> {
  return withDataset(folder, 'read', (dataset) => {
    const find = finderFor(dataset, path, undefined, column);
    if (typeof find !== 'function') throw unlinkedError(find);
    return find(rows.map(({ id, row }) => id ?? String(row))).map((targets, index) => {
      if (targets === 'ambiguous' || targets.length === 0) return rows[index];
      const [{ row, part }] = targets;
      const [{ id, texts, photos, fields }] = dataset.samples([row]);
      const placeOf = (modality: string): number => (part?.modality === modality ? part.position : 0);
      const photo = photos.at(placeOf('image'))?.container === undefined ? undefined : placeOf('image');
      const cells = { ...cellsOf(plainFields(fields)), ...rows[index].cells };
      return {
        ...rows[index],
        cells,
        sample: { id, text: texts.at(placeOf('text'))?.text.slice(0, LONGEST_CELL), photo },
      };
    });
  });
}
