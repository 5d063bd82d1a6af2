// What the window asks about a map. Points are named by their rows, so that the page need hold no ids.
import { checkpoint, type Context } from '../../../base/context.ts';
import { batchesOf } from '../../../base/threads/pool.ts';
import { finderFor } from '../../../data/datasets/attached-ids.ts';
import { withDataset, type Dataset } from '../../../data/datasets/dataset.ts';
import { isImageDb } from '../../../data/images/locate.ts';
import { isIndex } from '../../../data/index-files/locate.ts';
import { StoredIndex } from '../../../data/index-files/stored-index.ts';
import { OpenCache } from '../../../storage/open-cache.ts';
import { readProvenance } from '../../../storage/provenance.ts';
import { COMPRESSED_CAUTION, mayBeLossy } from '../../maps/map-source.ts';
import { openMap, type MapFacts } from '../../maps/vector-map.ts';
import { rowsOfSet, type SampleSet } from '../sample-sets.ts';
import { trailFrom } from '../trail.ts';
import { namer, wordsOf } from './cluster-words.ts';
import { clusterLevels, type Clustering } from './clusters.ts';
import { colouringOf, SEVERAL, type Colouring } from './colouring.ts';
import { loosePoints, type Library } from './loose-points.ts';
import type { ColourChoice, Meanings, PointCard } from './meanings.ts';
import { maskWhere, packMask, pointsIn, unpackMask } from './point-set.ts';
import { sampleLinks } from './sample-links.ts';
import { pointsOfRows, samplePoints } from './sample-points.ts';

/** Clusters are named from the texts of this many points. */
const TEXTS_READ = 20_000;
const TEXTS_AT_ONCE = 2048;
const CLUSTERS_LISTED = 40;

export interface MapAddress extends Library {
  path: string;
  /** Without it, the map is taken as a loose one. */
  dataset?: string;
}

export interface MapPicture {
  positions: Float32Array;
  laidOut: number;
  /** Of the source's vectors. */
  total: number;
  caution?: string;
  /** Why its points cannot be followed to the dataset's samples. */
  unlinked?: string;
}

export interface MapOverview extends Pick<Meanings, 'noun' | 'home' | 'choices'> {
  tags: [tag: string, count: number][];
  hasPhotos: boolean;
}

export interface ClusterLabel {
  text: string;
  x: number;
  y: number;
  /** 0 is the coarsest. */
  level: number;
}

const maps = new OpenCache((path) => ({ ...openMap(path), levels: undefined as Clustering[] | undefined }), 2);

function levelsOf(path: string): Clustering[] {
  const map = maps.get(path);
  return (map.levels ??= clusterLevels(map.positions));
}

function withMeanings<T>(
  address: MapAddress & { where?: string },
  context: Context,
  work: (meanings: Meanings) => T | Promise<T>,
): Promise<T> {
  const { path, where } = address;
  const { ids } = maps.get(path);
  if (address.dataset === undefined) return Promise.resolve(work(loosePoints(path, ids, address, context)));
  return withDataset(address.dataset, 'read', async (dataset) => {
    const own = trailFrom(path).some(isImageDb) ? loosePoints(path, ids, address, context) : undefined;
    return work(samplePoints(dataset, await sampleLinks(dataset, path, ids), { own, idAt: ids.idAt, where }, context));
  });
}

export async function mapPoints({ path, dataset }: MapAddress): Promise<MapPicture> {
  const { positions, ids } = maps.get(path);
  const { laidOut, total = ids.count, compressed } = readProvenance<MapFacts>(path)?.options ?? {};
  const find = dataset === undefined ? undefined : await withDataset(dataset, 'read', (open) => finderFor(open, path));
  const isCompressed = compressed || (laidOut === undefined && wasDrawnFromCodes(path));
  return {
    positions,
    laidOut: laidOut ?? ids.count,
    total,
    caution: isCompressed ? COMPRESSED_CAUTION : undefined,
    unlinked: typeof find === 'object' ? find.reason : undefined,
  };
}

/** The first release took an index's sources only where it had integer ids. */
function wasDrawnFromCodes(path: string): boolean {
  const source = trailFrom(path).at(1);
  const index = source !== undefined && isIndex(source) ? new StoredIndex(source) : undefined;
  return index !== undefined && mayBeLossy(index) && (!index.provenance || index.provenance.options.idType === 'text');
}

export function mapOverview(address: MapAddress, context: Context): Promise<MapOverview> {
  return withMeanings(address, context, ({ noun, home, choices, tags, cards }) => {
    const first = cards([0, 1, 2].filter((point) => point < maps.get(address.path).ids.count));
    return {
      noun,
      home,
      choices,
      tags: tags(),
      hasPhotos: first.some(({ card, of }) => card ?? of?.photo !== undefined),
    };
  });
}

/** `names` are those of the coarsest clusters, and may be empty. */
export function mapLabels(address: MapAddress, context: Context): Promise<{ labels: ClusterLabel[]; names: string[] }> {
  const [levels, { count }] = [levelsOf(address.path), maps.get(address.path).ids];
  return withMeanings(address, context, async (meanings) => {
    const read = Math.min(count, TEXTS_READ);
    const points = Array.from({ length: read }, (_, at) => Math.floor((at * count) / read));
    const words: string[][] = [];
    for (const batch of batchesOf(points, TEXTS_AT_ONCE)) {
      words.push(...meanings.texts(batch).map(wordsOf));
      await checkpoint(context);
    }
    const nameOf = namer(words);
    const labels = levels.map(({ clusters, clusterOf }, level) => {
      const members = Map.groupBy(words, (_, at) => clusterOf(points[at]));
      return clusters.map(({ x, y }, number) => ({ x, y, level, text: nameOf(members.get(number) ?? []) }));
    });
    return { labels: labels.flat().filter(({ text }) => text), names: labels[0].map(({ text }) => text) };
  });
}

/** `by` is `clusters`, `tags`, `tag:NAME`, or one of the overview's choices. */
export async function mapColours(address: MapAddress & Pick<ColourChoice, 'by'>, context: Context): Promise<Colouring> {
  const [{ by }, { count }] = [address, maps.get(address.path).ids];
  if (by === 'clusters') return clusterColours(levelsOf(address.path)[0], count);
  return withMeanings(address, context, async (meanings) => {
    if (!/^tags$|^tag:/.test(by)) return colouringOf(count, await meanings.values(by));
    const tags = by === 'tags' ? meanings.tags().map(([tag]) => tag) : [by.slice('tag:'.length)];
    // 0 is for no tag, and -1 for several.
    const numbers = new Int32Array(count);
    tags.forEach((tag, at) =>
      pointsIn(meanings.tagged(tag)).forEach((point) => (numbers[point] = numbers[point] ? -1 : at + 1)),
    );
    const words = { missing: by === 'tags' ? 'No tag' : 'Without it', several: 'Several tags' };
    return colouringOf(count, (point) => (numbers[point] < 0 ? SEVERAL : (tags[numbers[point] - 1] ?? null)), words);
  });
}

function clusterColours({ clusters, clusterOf }: Clustering, count: number): Colouring {
  const listed = clusters.slice(0, CLUSTERS_LISTED);
  const rest = listed.reduce((left, cluster) => left - cluster.count, count);
  const codes = new Uint8Array(count).map((_, point) => (listed[clusterOf(point)] ? clusterOf(point) : listed.length));
  const entries = listed.map((cluster, at) => ({
    label: `Cluster ${at + 1}`,
    count: cluster.count,
    kind: 'category' as const,
  }));
  return { codes, entries: [...entries, { label: 'Other', count: rest, kind: 'other' }] };
}

/** The points whose texts have words that start with all of those given, and the point that has this id. Packed. */
export function searchMap(address: MapAddress & { search: string }, context: Context): Promise<string> {
  const { ids } = maps.get(address.path);
  const folded = (text: string): string =>
    text
      .normalize('NFD')
      .replace(/[\u0300-\u036f]/g, '')
      .normalize()
      .toLowerCase();
  const words = address.search.normalize().match(/[\p{L}\p{N}\p{M}]+/gu) ?? [];
  const patterns = words.map((word) => new RegExp(`(?<![a-z0-9])${folded(word)}`));
  return withMeanings(address, context, async (meanings) => {
    const everything = { mask: maskWhere(ids.count, () => words.length), isExact: false };
    const { mask, isExact } = (words.length > 0 && meanings.candidates?.(words)) || everything;
    for (const points of batchesOf(isExact ? [] : pointsIn(mask), TEXTS_AT_ONCE)) {
      meanings
        .texts(points)
        .map(folded)
        .forEach((text, at) => (mask[points[at]] = Number(patterns.every((pattern) => pattern.test(text)))));
      await checkpoint(context);
    }
    const named = ids.labelOf(address.search.trim());
    if (named !== undefined) mask[named] = 1;
    return packMask(mask);
  });
}

/** The points of some samples. Packed. */
export function pointsOfSet(
  { path, dataset, ...set }: { path: string; dataset: string } & SampleSet,
  context: Context,
): Promise<string> {
  return withDataset(dataset, 'read', async (open: Dataset) =>
    packMask(pointsOfRows(open, await sampleLinks(open, path, maps.get(path).ids), rowsOfSet(open, set, context))),
  );
}

export function mapCards(address: MapAddress & { points: number[] }, context: Context): Promise<PointCard[]> {
  return withMeanings(address, context, (meanings) => meanings.cards(address.points));
}

export function mapNeighbours(path: string, point: number): number[] {
  const { neighbours, ids } = maps.get(path);
  const k = neighbours.length / ids.count;
  return [...neighbours.subarray(point * k, (point + 1) * k)].filter((other) => other >= 0 && other < ids.count);
}

/** The samples or records of some points. Their ids come only if there are at most `most`. */
export function mapSelection(
  address: MapAddress & { points: string; where?: string; most?: number },
  context: Context,
): Promise<{ count: number; ids?: string[] }> {
  const mask = unpackMask(address.points, maps.get(address.path).ids.count);
  return withMeanings(address, context, (meanings) => {
    const { count, ids } = meanings.selection(mask);
    return { count, ids: count <= (address.most ?? count) ? ids() : undefined };
  });
}

/** The points' own ids. */
export function mapIds(path: string, points: string): string[] {
  const { ids } = maps.get(path);
  return Array.from(pointsIn(unpackMask(points, ids.count)), ids.idAt);
}
