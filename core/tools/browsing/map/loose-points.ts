// The points of a map that belongs to no dataset. Their texts and fields are in the store or DB that it was made from.
import { checkpoint, type Context } from '../../../base/context.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { isImageDb, locateImageDb } from '../../../data/images/locate.ts';
import { splitRegionId } from '../../../data/images/region-id.ts';
import { isTextDb } from '../../../data/text/text-db.ts';
import type { Metadata } from '../../../data/vectors/sources/source.ts';
import { isStore, VectorStore } from '../../../data/vectors/store/vector-store.ts';
import type { IdTable } from '../../../storage/id-table.ts';
import { OpenCache } from '../../../storage/open-cache.ts';
import { resolveProvenance } from '../../../storage/provenance.ts';
import { cardReader, type ImageSource } from '../image-cards.ts';
import { imageDbs, textDbs } from '../open-databases.ts';
import { subjectReader } from '../subjects.ts';
import { displayText } from '../text-rows.ts';
import { trailFrom } from '../trail.ts';
import type { Value } from './colouring.ts';
import { CLASS_CHOICE, detectedClasses, hasClasses } from './detected-classes.ts';
import type { Meanings, PointCard } from './meanings.ts';
import { maskWhere, pointsIn } from './point-set.ts';

/** What the window's library knows. */
export interface Library {
  images?: ImageSource[];
  textDbs?: string[];
  /** On the records of the map's home, or else on its own points. */
  tags?: [tag: string, ids: string[]][];
}

const ROWS_AT_ONCE = 8192;
const POINTS_TRIED = 64;
const TEXT_FIELDS = ['text', 'caption'];

const stores = new OpenCache((path) => ({ store: new VectorStore(path), rows: new WeakMap<IdTable, Int32Array>() }), 2);

/** A store finds an id by reading them all, so every point's row is found in one pass. */
function metadataOf(path: string, ids: IdTable): ((points: number[]) => Metadata[]) | undefined {
  const { store, rows: known } = stores.get(path);
  const { metadata } = store;
  if (!metadata) return undefined;
  const rows = known.get(ids) ?? new Int32Array(ids.count).fill(-1);
  if (!known.has(ids)) {
    const points = new Map<string, number>();
    for (let point = 0; point < ids.count; point++) points.set(ids.idAt(point), point);
    for (let start = 0; start < store.count; start += ROWS_AT_ONCE) {
      store.ids(start, start + ROWS_AT_ONCE).forEach((id, at) => (rows[points.get(String(id)) ?? -1] = start + at));
    }
    known.set(ids, rows);
  }
  return (points) => {
    const wanted = points.map((point) => rows[point]);
    const [first, last] = [Math.min(...wanted), Math.max(...wanted)];
    const span = first >= 0 && last - first < 4 * wanted.length ? metadata.slice(first, last + 1) : undefined;
    return wanted.map((row) => span?.[row - first] ?? metadata.slice(row, row + 1)[0] ?? {});
  };
}

function textIn(metadata: Metadata | undefined): string | undefined {
  return TEXT_FIELDS.map((name) => metadata?.[name]).find((value) => typeof value === 'string');
}

export function loosePoints(
  path: string,
  ids: IdTable,
  library: Library,
  context: Context,
): Meanings & { imageDb?: string } {
  const trail = trailFrom(path);
  const [store, images] = [trail.find(isStore), trail.find(isImageDb)];
  const imageDb = images && locateImageDb(images).stored.folder;
  const metadata = store === undefined ? undefined : metadataOf(store, ids);
  const tried = Array.from({ length: POINTS_TRIED }, (_, at) => Math.floor((at * ids.count) / POINTS_TRIED));
  const triedMetadata = metadata?.(tried) ?? [];

  /** A DB that was built from the same annotation file as the vectors has the same ids. */
  function isSibling(other: string): boolean {
    if (!isTextDb(other) || !resolveProvenance(other)?.sources.some((source) => trail.includes(source))) return false;
    const db = textDbs.get(other);
    return tried.every(
      (point, at) => db.lmdb.find(ids.idAt(point)) && displayText(db, ids.idAt(point)) === textIn(triedMetadata[at]),
    );
  }
  const textDb = trail.find(isTextDb) ?? library.textDbs?.find(isSibling);
  const isRegions = imageDb !== undefined && ids.count > 0 && !imageDbs.get(imageDb).has(ids.idAt(0));
  const recordOf = (point: number): string => (isRegions ? splitRegionId(ids.idAt(point)).key : ids.idAt(point));
  const hasTexts = textDb !== undefined || triedMetadata.some(textIn);
  const fields = new Set(triedMetadata.flatMap(Object.keys).filter((name) => !TEXT_FIELDS.includes(name)));
  const all = (): Iterable<number> => new Uint8Array(ids.count).keys();

  function cards(points: number[]): PointCard[] {
    // Only an image DB's ids are image keys. Any other likeness is chance.
    const read = imageDb && subjectReader({ path: imageDb, state: 'found' }, library.images ?? []);
    const stored = metadata?.(points);
    const links = store === undefined ? undefined : resolveProvenance(store)?.links;
    return points.map((point, at) => {
      const [id, file] = [ids.idAt(point), stored?.[at].path];
      const subject = read
        ? read(id)
        : pictureOf(id, stored?.[at].image, typeof file === 'string' ? links?.placeInside(file) : undefined);
      return {
        ...subject,
        id,
        point,
        record: recordOf(point),
        text: textOf(point, stored?.[at]) ?? subject.card?.captions[0],
      };
    });
  }

  /** The photo that was embedded, or the image that a text is about. */
  function pictureOf(id: string, image: unknown, photo: string | undefined): Partial<PointCard> {
    if (photo) return { card: { key: id, photo, boxesNorm: new Float32Array(), captions: [], captionCount: 0 } };
    const [key] = [image].flat();
    const holder =
      typeof key === 'string' &&
      library.images?.find((source) => isImageDb(source.path) && imageDbs.get(source.path).has(key));
    return holder ? { card: cardReader(holder)(key) } : {};
  }

  function textOf(point: number, stored: Metadata | undefined): string | undefined {
    if (textIn(stored) !== undefined || !textDb) return textIn(stored);
    const [db, id] = [textDbs.get(textDb), ids.idAt(point)];
    return db.lmdb.find(id) ? displayText(db, id) : undefined;
  }

  return {
    noun: hasTexts ? 'text' : isRegions ? 'region' : imageDb ? 'image' : 'point',
    home: textDb ?? imageDb,
    imageDb,
    choices: [
      ...(imageDb && hasClasses(imageDb, ids.idAt(0)) ? [CLASS_CHOICE] : []),
      ...Array.from(fields, (name) => ({ by: `field:${name}`, label: name })),
    ],
    cards,
    texts(points) {
      if (imageDb) return cards(points).map(({ text }) => text ?? '');
      const stored = metadata?.(points);
      return points.map((point, at) => textOf(point, stored?.[at]) ?? '');
    },
    async values(by) {
      const values: Value[] =
        by === CLASS_CHOICE.by && imageDb ? await detectedClasses(imageDb, Array.from(all(), ids.idAt), context) : [];
      for (const points of by.startsWith('field:') ? batchesOf(all(), ROWS_AT_ONCE) : []) {
        for (const { [by.slice('field:'.length)]: value = null } of metadata?.(points) ?? []) {
          values.push(
            value === null || typeof value === 'string' || typeof value === 'number' ? value : JSON.stringify(value),
          );
        }
        await checkpoint(context);
      }
      return (point) => values[point] ?? null;
    },
    tags: () => library.tags?.map(([tag, members]) => [tag, members.length]) ?? [],
    tagged(tag) {
      const members = new Set(new Map(library.tags).get(tag));
      return maskWhere(ids.count, (point) => members.has(recordOf(point)));
    },
    selection(mask) {
      const points = pointsIn(mask);
      const list = (): string[] => [...new Set(Array.from(points, recordOf))];
      return { count: isRegions ? list().length : points.length, ids: list };
    },
  };
}
