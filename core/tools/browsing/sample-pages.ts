// A dataset's samples, a page at a time. Their photos come by URL.
import type { Context } from '../../base/context.ts';
import { plainFields } from '../../data/datasets/field-values.ts';
import type { Field } from '../../data/datasets/fields.ts';
import type { Box, Sample } from '../../data/datasets/sample.ts';
import { browse, browseList, type SampleList } from './browsed-dataset.ts';
import type { Page, PageRange } from './page.ts';
import { idsOfRows } from './sample-sets.ts';

const CARD_LETTERS = 300;
const CARD_BOXES = 40;
const LONGEST_VALUE = 20_000;

export type SampleBox = Omit<Box, 'fields'>;

/** What a scan or a search for duplicates says about a sample. */
export interface Finding {
  kind: 'problem' | 'leak' | 'duplicate';
  /** The problem's code, or the other sample's id. */
  value: string;
}

/** Enough for a tile. */
export interface SampleCard {
  id: string;
  /** The start of its first text. */
  text?: string;
  textCount: number;
  photoCount: number;
  /** The first few on its first photo. */
  boxes: SampleBox[];
  tags: string[];
  finding?: Finding;
  /** That of the field that was asked for. */
  value?: unknown;
}

export interface WholeSample {
  id: string;
  /** Their names. */
  photos: string[];
  texts: { text: string; role?: string; fields?: Record<string, unknown> }[];
  boxes: SampleBox[];
  /** Those that Boxwood measured come first. */
  fields: [name: string, value: unknown][];
  tags: string[];
  finding?: Finding;
}

export function samplePage(
  list: SampleList & PageRange & { path: string; field?: string },
  context: Context,
): Promise<Page<SampleCard>> {
  return browseList(list, [list.offset, list.offset + list.limit], context, (dataset, { total, items }) => {
    const { fields } = dataset;
    return { total, items: dataset.samples(items).map((sample) => cardOf(sample, fields, list.field)) };
  });
}

/** The ids from the place `first` to the place `last`. */
export function idsBetween(
  list: SampleList & { path: string; first: number; last: number },
  context: Context,
): Promise<string[]> {
  return browseList(list, [list.first, list.last + 1], context, (dataset, { items }) => idsOfRows(dataset, items));
}

export function wholeSample(path: string, id: string): WholeSample {
  return browse(path, ({ dataset }) => {
    const [sample, { fields }] = [dataset.sample(id), dataset];
    const ordered = fields.toSorted((a, b) => Number(a.origin === 'source') - Number(b.origin === 'source'));
    return {
      id,
      photos: sample.photos.map(({ name }) => name),
      texts: sample.texts.map(({ text, role, fields: own }) => ({ text, role, fields: own && plainFields(own) })),
      boxes: sample.boxes.map(({ fields: _, ...box }) => box),
      fields: ordered.map(({ name }) => [name, shownValue(sample, name, LONGEST_VALUE)]),
      tags: sample.tags,
      finding: findingOf(sample, fields),
    };
  });
}

function cardOf(sample: Sample, fields: Field[], field?: string): SampleCard {
  const boxes = sample.boxes.filter(({ photo }) => photo === 0).slice(0, CARD_BOXES);
  return {
    id: sample.id,
    text: sample.texts[0]?.text.slice(0, CARD_LETTERS),
    textCount: sample.texts.length,
    photoCount: sample.photos.length,
    boxes: boxes.map(({ fields: _, ...box }) => box),
    tags: sample.tags,
    finding: findingOf(sample, fields),
    value: field === undefined ? undefined : shownValue(sample, field, CARD_LETTERS),
  };
}

function shownValue({ fields, photos, texts, boxes }: Sample, name: string, letters: number): unknown {
  const counts = new Map(Object.entries({ photo_count: photos, text_count: texts, box_count: boxes }));
  const stored = fields.get(name) ?? counts.get(name)?.length ?? null;
  if (stored instanceof Uint8Array) return `${stored.length} bytes`;
  const { value } = plainFields(new Map([['value', stored]]));
  const text = typeof value === 'string' ? value : JSON.stringify(value);
  return text.length > letters ? `${text.slice(0, letters)}…` : value;
}

/** A source's own field called `problem` is no finding. */
function findingOf(sample: Sample, fields: Field[]): Finding | undefined {
  const names = { problem: 'problem', leak: 'leak', duplicate: 'duplicate_of' } as const;
  for (const kind of ['problem', 'leak', 'duplicate'] as const) {
    const isMeasured = fields.some(({ name, origin }) => name === names[kind] && origin !== 'source');
    const value = isMeasured && sample.fields.get(names[kind]);
    if (typeof value === 'string' && (kind !== 'problem' || value !== 'unscanned')) return { kind, value };
  }
  return undefined;
}
