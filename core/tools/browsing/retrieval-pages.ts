// Pages of a saved evaluation or list of duplicates, with what their ids stand for.
import { resolveProvenance } from '../../storage/provenance.ts';
import { pairPage, queryPage, readSummary, type Direction, type RankedQuery } from '../retrieval/results.ts';
import type { ImageSource } from './image-cards.ts';
import type { Page, PageRange } from './page.ts';
import { subjectReader, type Subject } from './subjects.ts';

function readerOf(result: string, source: string, images: ImageSource[]): (id: string) => Subject {
  return subjectReader(resolveProvenance(result)?.links.follow(source) ?? { path: source, state: 'found' }, images);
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

export function judgedQueries(
  page: ResultPage & { direction: Direction; order: 'worst' | 'best'; hits: number },
): Page<JudgedQuery> {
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
  return { total, items };
}

export interface SubjectPair {
  a: Subject;
  b: Subject;
  score: number;
}

export function subjectPairs({ path, images, ...range }: ResultPage): Page<SubjectPair> {
  const { source, against = source } = readSummary('duplicates', path);
  const [readFirst, readSecond] = [source, against].map((origin) => readerOf(path, origin, images));
  const { total, rows } = pairPage(path, range);
  return { total, items: rows.map(({ a, b, score }) => ({ a: readFirst(a), b: readSecond(b), score })) };
}
