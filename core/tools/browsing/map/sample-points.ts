// The points of a dataset's map, as its samples.
import { checkpoint, type Context } from '../../../base/context.ts';
import { finderFor } from '../../../data/datasets/attached-ids.ts';
import { imageKeysOf, readAttachments } from '../../../data/datasets/attachments.ts';
import type { Dataset } from '../../../data/datasets/dataset.ts';
import { quoteName, quoteText } from '../../../data/datasets/schema.ts';
import { chosenRows } from '../../../data/datasets/selection.ts';
import { isImageDb } from '../../../data/images/locate.ts';
import { idsOfRows } from '../sample-sets.ts';
import { SEVERAL, type Value } from './colouring.ts';
import { CLASS_CHOICE, detectedClasses, hasClasses } from './detected-classes.ts';
import type { Meanings } from './meanings.ts';
import { maskWhere, pointsIn, type Mask } from './point-set.ts';
import type { SampleLinks } from './sample-links.ts';

const ROWS_AT_ONCE = 1 << 15;
const CARD_LETTERS = 400;
const VALUE_LETTERS = 200;
const COUNT_COLUMNS = ['photo_count', 'text_count', 'box_count'];

/** The points of which any sample is among `chosen`. */
export function pointsOfRows(dataset: Dataset, { starts, rows }: SampleLinks, chosen: Iterable<number>): Mask {
  const isChosen = new Uint8Array(dataset.count);
  for (const row of chosen) isChosen[row] = 1;
  return maskWhere(starts.length - 1, (point) => {
    for (let at = starts[point]; at < starts[point + 1]; at++) if (isChosen[rows[at]]) return true;
    return false;
  });
}

/** `own` is the map taken as a loose one, where it was drawn from an image DB. With `where`, only kept samples are selected. */
export function samplePoints(
  dataset: Dataset,
  links: SampleLinks,
  { own, idAt, where }: { own?: Meanings; idAt(point: number): string; where?: string },
  context: Context,
): Meanings {
  const { starts, rows, parts, modality } = links;
  const rowsAt = (point: number): Uint32Array => rows.subarray(starts[point], starts[point + 1]);
  const has = (table: string): boolean => dataset.value(`SELECT 1 FROM ${table} LIMIT 1`) !== undefined;
  const fields = dataset.fields.filter(({ type }) => type !== 'bytes' && type !== 'empty');
  const detections = readAttachments(dataset).findLast(({ kind, number, path }) => {
    const key = kind === 'image-db' && dataset.value<string>('SELECT key FROM image_keys WHERE attachment = ?', number);
    return key && isImageDb(path) && hasClasses(path, key) && typeof finderFor(dataset, path) === 'function';
  });

  /** `sql` gives a row and its value, for the rows from one parameter up to the other. */
  async function byRow(sql: string): Promise<Value[]> {
    const values = new Array<Value>(dataset.count).fill(null);
    for (let start = 0; start < dataset.count; start += ROWS_AT_ONCE) {
      for (const [row, value] of dataset.rows<[number, Value]>(sql, start, start + ROWS_AT_ONCE - 1))
        values[row] = value;
      await checkpoint(context);
    }
    return values;
  }

  function fieldValues(name: string): Promise<Value[]> {
    const [field, column] = [fields.find((each) => each.name === name), quoteName(name)];
    const value =
      field?.type === 'boolean'
        ? `CASE ${column} WHEN 1 THEN 'true' WHEN 0 THEN 'false' END`
        : `iif(typeof(${column}) IN ('text', 'blob'), substr(CAST(${column} AS TEXT), 1, ${VALUE_LETTERS}), ${column})`;
    return byRow(`SELECT _row, ${value} FROM ${field?.storedIn ?? 'short_fields'} WHERE _row BETWEEN ? AND ?`);
  }

  async function classValues({ path, ...attachment }: NonNullable<typeof detections>): Promise<Value[]> {
    const keys = imageKeysOf(dataset.db, { path, ...attachment }).map(([key]) => key);
    const [classes, find] = [await detectedClasses(path, keys, context), finderFor(dataset, path)];
    const values = new Array<Value>(dataset.count).fill(null);
    (typeof find === 'function' ? find(keys) : []).forEach((targets, at) => {
      for (const { row } of targets === 'ambiguous' ? [] : targets) {
        values[row] = values[row] === null || values[row] === classes[at] ? classes[at] : SEVERAL;
      }
    });
    return values;
  }

  return {
    noun: own?.noun === 'region' ? 'region' : modality === 'text' ? 'text' : modality === 'image' ? 'photo' : 'sample',
    choices: [
      ...(has('boxes') ? [{ by: 'box', label: 'Label of the largest box' }] : []),
      ...(detections ? [CLASS_CHOICE] : []),
      ...[...fields.map(({ name }) => name), ...COUNT_COLUMNS].map((name) => ({ by: `field:${name}`, label: name })),
    ],

    texts(points) {
      const texts = `SELECT group_concat(text, char(10)) FROM texts WHERE sample = value ->> 0 ${modality === 'text' ? 'AND position = value ->> 1' : ''}`;
      const labels = `SELECT group_concat(label, ' ') FROM boxes WHERE sample = value ->> 0`;
      const listed = JSON.stringify(points.map((point) => [rowsAt(point)[0] ?? -1, parts[point]]));
      return dataset.rows<[string]>(`SELECT coalesce((${texts}), (${labels}), '') FROM json_each(?)`, listed).flat();
    },

    cards(points) {
      const regions = own?.noun === 'region' ? own.cards(points) : [];
      const samples = new Map(
        dataset.samples(points.flatMap((point) => rowsAt(point)[0] ?? [])).map((one) => [one.row, one]),
      );
      return points.map((point, at) => {
        const [card, sample] = [{ ...regions[at], point, id: idAt(point) }, samples.get(rowsAt(point)[0])];
        if (!sample) return card;
        const photo = sample.photos.length === 0 ? undefined : modality === 'image' ? parts[point] : 0;
        const text = sample.texts[modality === 'text' ? parts[point] : 0]?.text.slice(0, CARD_LETTERS);
        return { ...card, text, of: { sample: sample.id, photo, tags: sample.tags, others: rowsAt(point).length - 1 } };
      });
    },

    async values(by) {
      const isClass = by === CLASS_CHOICE.by;
      if (isClass && own) return own.values(by);
      const largest =
        'SELECT sample, label, max(width * height) FROM boxes WHERE sample BETWEEN ? AND ? GROUP BY sample';
      const values = await (isClass && detections
        ? classValues(detections)
        : by === 'box'
          ? byRow(largest)
          : fieldValues(by.slice('field:'.length)));
      return (point) => {
        const value = starts[point] < starts[point + 1] ? values[rows[starts[point]]] : null;
        for (let at = starts[point] + 1; at < starts[point + 1]; at++) if (values[rows[at]] !== value) return SEVERAL;
        return value;
      };
    },

    tags: () => [...dataset.tags].filter(([, count]) => count > 0),
    tagged: (tag) =>
      pointsOfRows(
        dataset,
        links,
        dataset.db.prepare<[string], number>('SELECT sample FROM tags WHERE tag = ?').pluck().all(tag),
      ),

    candidates(words) {
      if (!has('texts'))
        return { mask: new Uint8Array(parts.length).fill(Number(has('boxes'))), isExact: !has('boxes') };
      const found = chosenRows(dataset, {
        where: `has_words(${quoteText(words.map((word) => `${word}*`).join(' '))})`,
      });
      // The index knows samples, and a point may be one of a sample's several texts.
      return { mask: pointsOfRows(dataset, links, found), isExact: modality !== 'text' || !parts.some(Boolean) };
    },

    selection(mask) {
      const isChosen = new Uint8Array(dataset.count);
      for (const point of pointsIn(mask))
        for (let at = starts[point]; at < starts[point + 1]; at++) isChosen[rows[at]] = 1;
      const chosen =
        where === undefined ? pointsIn(isChosen) : chosenRows(dataset, { where }).filter((row) => isChosen[row]);
      return { count: chosen.length, ids: () => idsOfRows(dataset, chosen) };
    },
  };
}
