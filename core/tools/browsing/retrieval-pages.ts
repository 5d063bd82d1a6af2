// Pages of a saved evaluation or list of duplicates, with what their ids stand for.
import type { Context } from '../../base/context.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import { packedPhoto } from '../../data/images/photo-folder.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { pairPage, queryPage, readSummary, type Direction, type RankedQuery } from '../retrieval/results.ts';
import { browse } from './browsed-dataset.ts';
import type { ImageSource } from './image-cards.ts';
import type { Page, PageRange } from './page.ts';
import { withSamples } from './subject-samples.ts';
import { barePhoto, subjectReader, type Subject } from './subjects.ts';

function originOf(result: string, source: string): LinkTarget {
  return resolveProvenance(result)?.links.follow(source) ?? { path: source, state: 'found' };
}

function readerOf(result: string, source: string, images: ImageSource[]): (id: string) => Subject {
  return subjectReader(originOf(result, source), images);
}

/** Vectors of a dataset keep no photos of their own, so those that would be bare ids show their samples. */
async function showSamples(subjects: Subject[], result: string, source: string, context: Context): Promise<void> {
  const { path, state } = originOf(result, source);
  const bare = subjects.filter(({ card, text }) => (card ?? text) === undefined);
  const folder = bare.length > 0 && state === 'found' ? await datasetBehind(path, context) : undefined;
  if (folder === undefined) return;
  withSamples(bare, { index: path, dataset: folder }, context);
  browse(folder, ({ dataset }) => {
    for (const subject of bare) {
      const { id, photo, text } = subject.sample ?? {};
      const name = id === undefined || photo === undefined ? undefined : dataset.sample(id).photos[photo].name;
      Object.assign(subject, { text }, barePhoto(subject.id, name && packedPhoto(folder, name)));
    }
  });
}

export interface Candidate extends Subject {
  rank: number;
  score: number;
  isTrue: boolean;
}

export interface JudgedQuery extends Pick<RankedQuery, 'rank'> {
  query: Subject;
  /** The best few, and then the true match if it is not among them. */
  candidates: Candidate[];
}

interface ResultPage extends PageRange {
  path: string;
  images: ImageSource[];
}

export async function judgedQueries(
  page: ResultPage & { direction: Direction; order: 'worst' | 'best'; hits: number },
  context: Context,
): Promise<Page<JudgedQuery>> {
  const { path, direction, images, hits: hitsShown, ...range } = page;
  const { text, imageVectors } = readSummary('evaluation', path);
  const readers = [readerOf(path, text, []), readerOf(path, imageVectors, images)];
  const [readQuery, readHit] = direction === 'textToImage' ? readers : readers.toReversed();
  const { total, rows } = queryPage(path, direction, range);
  const items = rows.map(({ id, rank, score, targets, hits }) => {
    const candidates = hits.slice(0, hitsShown).map((hit, place) => ({
      ...readHit(hit.id),
      rank: place + 1,
      score: hit.score,
      isTrue: targets.includes(hit.id),
    }));
    if (rank > hitsShown)
      candidates.push({ ...readHit(hits.at(rank - 1)?.id ?? targets[0]), rank, score, isTrue: true });
    return { query: readQuery(id), rank, candidates };
  });
  const sides = [items.map(({ query }) => query), items.flatMap(({ candidates }) => candidates)];
  const [texts, photos] = direction === 'textToImage' ? sides : sides.toReversed();
  await showSamples(texts, path, text, context);
  await showSamples(photos, path, imageVectors, context);
  return { total, items };
}

export interface SubjectPair {
  a: Subject;
  b: Subject;
  score: number;
}

export async function subjectPairs(
  { path, images, ...range }: ResultPage,
  context: Context,
): Promise<Page<SubjectPair>> {
  const { source, against = source } = readSummary('duplicates', path);
  const [readFirst, readSecond] = [source, against].map((origin) => readerOf(path, origin, images));
  const { total, rows } = pairPage(path, range);
  const items = rows.map(({ a, b, score }) => ({ a: readFirst(a), b: readSecond(b), score }));
  await showSamples(
    items.map(({ a }) => a),
    path,
    source,
    context,
  );
  await showSamples(
    items.map(({ b }) => b),
    path,
    against,
    context,
  );
  return { total, items };
}
