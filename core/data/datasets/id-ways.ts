// From the ids of a DB, a store or an index to samples. Every way is exact: an id that fits two things leads to neither.
import type { Modality } from '../../compute/models/embedder.ts';
import type { Dataset } from './dataset.ts';

export const ID_WAYS = ['sample', 'text', 'photo', 'photoName', 'imageKey', 'position'] as const;
export type IdWay = (typeof ID_WAYS)[number];

export const WAY_WORDS: Record<IdWay, string> = {
  sample: 'by sample id',
  text: 'by text id',
  photo: 'by photo id',
  photoName: 'by photo name',
  imageKey: 'by image key',
  position: 'by position',
};

export interface Target {
  row: number;
  /** Which of the sample's texts or photos. Absent where the id stands for the whole sample. */
  part?: { modality: Modality; position: number };
}

/** For each id: no target, one, or one for each sample that shares the photo. */
export type Targets = (Target[] | 'ambiguous')[];

export type FindTargets = (ids: readonly string[]) => Targets;

/** An id's place in the list, the sample, the part's position, and for a photo where its bytes are. */
type Found = [index: number, row: number, position: number, member?: string];

const LISTED = 'json_each(?) AS listed CROSS JOIN';
const NUMBERED_PART = /^(.+)#(0|[1-9]\d*)$/s;

/** `photoNameOf` is for `imageKey`. */
export function targetFinder(
  dataset: Dataset,
  way: IdWay,
  photoNameOf: (key: string) => string | undefined = () => undefined,
): FindTargets {
  switch (way) {
    case 'position':
      return (ids) => ids.map((id) => (/^\d+$/.test(id) && Number(id) < dataset.count ? [{ row: Number(id) }] : []));
    case 'sample':
      return (ids) => {
        const sql = `SELECT listed.key, _row, 0 FROM ${LISTED} short_fields ON short_fields.id = listed.value`;
        return grouped(ids, dataset.rows<Found>(sql, JSON.stringify(ids)));
      };
    case 'text':
      return (ids) => {
        const sql = `SELECT listed.key, sample, position FROM ${LISTED} texts ON texts.id = listed.value`;
        const own = dataset.rows<Found>(sql, JSON.stringify(ids));
        return grouped(ids, [...own, ...partsNamedAfterSamples(dataset, ids, 'text')], 'text');
      };
    case 'photo':
      return (ids) => grouped(ids, partsNamedAfterSamples(dataset, ids, 'image'), 'image');
    case 'photoName':
      return (ids) => photosNamed(dataset, ids);
    case 'imageKey':
      // A region's id is its image's key and a number.
      return (ids) =>
        photosNamed(
          dataset,
          ids.map((id) => photoNameOf(id) ?? photoNameOf(NUMBERED_PART.exec(id)?.[1] ?? id)),
        );
  }
}

/** For the ids of something that is attached. */
export function attachedFinder(dataset: Dataset, { idsAre, number }: { idsAre: IdWay; number?: number }): FindTargets {
  const sql = 'SELECT photo FROM image_keys WHERE attachment = ? AND key = ?';
  return targetFinder(dataset, idsAre, (key) => dataset.value(sql, number, key));
}

/** The reverse of `textIdOf` and `photoIdOf`. */
function partsNamedAfterSamples(dataset: Dataset, ids: readonly string[], modality: Modality): Found[] {
  const count = modality === 'text' ? 'text_count' : 'photo_count';
  const find = (wanted: unknown[], id: string, position: string, condition: string): Found[] => {
    const hasOwnId = `EXISTS (SELECT 1 FROM texts WHERE sample = _row AND position = ${position} AND texts.id NOT NULL)`;
    const sql = `SELECT listed.key, _row, ${position} FROM ${LISTED} short_fields ON short_fields.id = ${id}
      WHERE ${condition} ${modality === 'text' ? `AND NOT ${hasOwnId}` : ''}`;
    return dataset.rows<Found>(sql, JSON.stringify(wanted));
  };
  const numbered = ids.map((id) => {
    const [, sample, number] = NUMBERED_PART.exec(id) ?? [];
    return sample === undefined ? null : [sample, Number(number)];
  });
  const number = '(listed.value ->> 1)';
  return [
    ...find([...ids], 'listed.value', '0', `${count} = 1`),
    ...find(numbered, '(listed.value ->> 0)', number, `${count} > max(1, ${number})`),
  ];
}

function photosNamed(dataset: Dataset, names: readonly (string | undefined)[]): Targets {
  const sql = `SELECT listed.key, sample, position, json_array(container, field, offset, item)
    FROM ${LISTED} photos ON name = listed.value`;
  return grouped(names, dataset.rows<Found>(sql, JSON.stringify(names)), 'image');
}

/** Samples may share a photo, but two shards may also hold different photos of one name. */
function grouped(ids: readonly unknown[], found: Found[], modality?: Modality): Targets {
  const targets: Targets = ids.map(() => []);
  const members = new Map<number, string | undefined>();
  for (const [index, row, position, member] of found) {
    const known = targets[index];
    if (known === 'ambiguous') continue;
    if (known.length > 0 && (member === undefined || member !== members.get(index))) targets[index] = 'ambiguous';
    else known.push({ row, part: modality && { modality, position } });
    members.set(index, member);
  }
  return targets;
}
