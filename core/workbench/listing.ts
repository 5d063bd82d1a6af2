// How the catalog is listed: what stands under what, and names that tell rows apart. The window imports this.
import { counted } from '../base/wording.ts';
import type { Kind } from '../tools/inspection/kinds.ts';
import type { CatalogItem, Job } from './model.ts';
import { ownerOf } from './owners.ts';

/** In the order of the list: what one is called under its dataset, and what its count counts. */
const KINDS: Record<Kind, [noun: string, unit: string, plural?: string]> = {
  dataset: ['Dataset', 'sample'],
  features: ['Features', 'image'],
  'image-db': ['Regions', 'image'],
  annotations: ['Annotations', 'item'],
  'text-db': ['Texts', 'text'],
  vectors: ['Vectors', 'vector'],
  arrays: ['Arrays', 'array'],
  map: ['Map', 'point'],
  index: ['Index', 'vector'],
  duplicates: ['Duplicates', 'pair'],
  evaluation: ['Scores', 'query', 'queries'],
  negatives: ['Negatives', 'query', 'queries'],
  plan: ['Batches', 'batch', 'batches'],
  records: ['TFRecords', 'record'],
  partitions: ['Partitions', 'node'],
  checkpoints: ['Checkpoints', 'item'],
  lmdb: ['LMDB', 'record'],
  samples: ['Export', 'sample'],
  package: ['Package', 'file'],
};
const ORDER = Object.keys(KINDS);
/** A dataset stands for the sources of these kinds that it was made from. */
const SOURCE_KINDS: Kind[] = ['samples', 'annotations'];
const EXPORT_KINDS: Kind[] = ['samples', 'package'];
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact' });
const NATURAL = new Intl.Collator('en', { numeric: true });

/** `isRenamed`: the user chose its `name`. */
export type NamedItem = CatalogItem & { isRenamed?: boolean };

export interface Row {
  item: NamedItem;
  /** No other row beside it has the same. */
  label: string;
  under: Row[];
}

export interface Listing {
  datasets: Row[];
  files: Row[];
  sample: Row[];
}

export function listingOf(items: readonly NamedItem[], jobs: readonly Job[], sampleFolder: string): Listing {
  const datasets = items.filter(({ kind }) => kind === 'dataset');
  const listed = items.filter((item) => !datasets.some((dataset) => standsFor(dataset, item)));
  const byParent = Map.groupBy(listed, (item) => parentOf(item, items, jobs)?.path);
  const groups = Object.groupBy(byParent.get(undefined) ?? [], ({ path, kind }) =>
    path.startsWith(`${sampleFolder}/`) ? 'sample' : kind === 'dataset' ? 'datasets' : 'files',
  );
  const attachedRows = ({ path }: NamedItem): Row[] =>
    labelled((byParent.get(path) ?? []).toSorted(byKind), (item) => attachedNames(item, items));
  const rows = (members: NamedItem[] = []): Row[] =>
    labelled(members.toSorted(byName), ownNames).map((row) => ({ ...row, under: attachedRows(row.item) }));
  return { datasets: rows(groups.datasets), files: rows(groups.files), sample: rows(groups.sample) };
}

/** Whether `item` is a source of the dataset, and so has no row of its own. */
export function standsFor(dataset: CatalogItem, item: CatalogItem): boolean {
  return dataset.kind === 'dataset' && SOURCE_KINDS.includes(item.kind) && dataset.sources.includes(item.path);
}

/** `200 images`, `1.2M samples`. Empty where the count is not known. */
export function amountOf({ kind, count }: { kind: string; count?: number }): string {
  const [, unit = 'item', plural = `${unit}s`] = Object.hasOwn(KINDS, kind) ? KINDS[kind as Kind] : [];
  if (!count) return '';
  return count < 10_000 ? counted(count, unit, plural) : `${COMPACT.format(count)} ${plural}`;
}

/** `Index · 13 vectors`, but not `Vectors · 13 vectors`. */
export function kindAndAmount(item: CatalogItem): string {
  const amount = amountOf(item);
  return amount.endsWith(` ${item.title.toLowerCase()}`) ? amount : joined(item.title, amount);
}

/** An export shares no filter with its dataset, and yet is listed under it. */
function parentOf(item: CatalogItem, items: readonly CatalogItem[], jobs: readonly Job[]): CatalogItem | undefined {
  if (item.kind === 'dataset') return undefined;
  const job = EXPORT_KINDS.includes(item.kind) ? jobs.find(({ id }) => id === item.madeBy) : undefined;
  const step = job?.steps?.find(({ path }) => path === item.path) ?? job;
  if (!step?.operation.endsWith('export')) return ownerOf(item, items);
  const inputs = [step.input.dataset, step.input.paths].flat();
  const owners = new Set(items.filter(({ path }) => inputs.includes(path)).map((input) => ownerOf(input, items)));
  return owners.size === 1 ? [...owners][0] : undefined;
}

const byKind = (a: CatalogItem, b: CatalogItem): number => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind);
const byName = (a: CatalogItem, b: CatalogItem): number =>
  Number(b.kind === 'dataset') - Number(a.kind === 'dataset') || NATURAL.compare(a.name, b.name) || byKind(a, b);
const joined = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join(' · ');

/** Each gets the first of its names that no other could be given. */
function labelled(items: NamedItem[], namesOf: (item: NamedItem) => string[]): Row[] {
  const names = items.map((item) => [...new Set(namesOf(item))]);
  const claims = Map.groupBy(names.flat(), (name) => name);
  return items.map((item, index) => ({
    item,
    label: names[index].find((name) => claims.get(name)?.length === 1) ?? joined(item.name, item.path),
    under: [],
  }));
}

function ownNames(item: NamedItem): string[] {
  const { name, title, path } = item;
  const folders = path.split('/').slice(1, item.kind === 'image-db' ? -2 : -1);
  const placesIn = (parts: string[]): string[] => parts.map((_, index) => parts.slice(-1 - index).join('/'));
  // A folder of the same name, as around what is unpacked, says least.
  const places = [...placesIn(folders.filter((folder) => folder !== name)), ...placesIn(folders)];
  return [name, ...[title, variantOf(item), ...places].map((detail) => joined(name, detail))];
}

function attachedNames(item: NamedItem, items: readonly CatalogItem[]): string[] {
  if (item.isRenamed) return ownNames(item);
  const noun = Object.hasOwn(KINDS, item.kind) ? KINDS[item.kind][0] : item.title;
  const details = [subjectOf(item, items), variantOf(item)];
  const formats = item.kind === 'samples' ? [item.title] : [];
  return [...details.map((detail) => joined(noun, detail)), ...formats, ...ownNames(item)];
}

/** What vectors are of, or what an index or a map was made from. */
function subjectOf(item: CatalogItem, items: readonly CatalogItem[], steps = 2): string | undefined {
  if (item.model) return item.model.split('/').at(-1);
  if (steps === 0 || !['index', 'map', 'duplicates'].includes(item.kind)) return undefined;
  const source = items.find(({ path }) => path === item.sources[0]);
  return source?.kind === 'image-db' ? 'regions' : source && subjectOf(source, items, steps - 1);
}

/** `feat_th0.2_max100_min10` as `0.2, 10–100`. */
function variantOf({ variant }: CatalogItem): string | undefined {
  return variant
    ?.replace(/^feat_th(.+)_max(\d+)_min(\d+)/, '$1, $3–$2')
    .replace(/^feat_numbb(\d+)/, '$1 boxes')
    .replace(/^all/, 'all boxes')
    .replace('_compressed', ', compressed');
}
