// `index search`: queries of any kind in, and hits that say what they are out.
import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder } from '../../base/files.ts';
import { formatCount } from '../../base/wording.ts';
import { checkQuery, findHits } from '../../data/indexes/search.ts';
import type { NamedQuery, SearchOptions, SearchResults } from '../../data/indexes/search.ts';
import { cachedIndex } from '../../data/indexes/vector-index.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import type { ItemChoice } from '../embedding/given-items.ts';
import { modalityAt } from '../embedding/given-kind.ts';
import { hitDescriber } from './describe.ts';

/** With their texts, more would not fit into one JSON document. */
const MOST_HITS_DESCRIBED = 200_000;

export interface SearchRequest extends SearchOptions, ItemChoice {
  out?: string;
  force?: boolean;
  skipBad?: boolean;
}

/** With `out`, the hits are in that file, and `results` is empty. */
export interface Searched extends SearchResults {
  /** In the order of `results`. */
  queries?: NamedQuery[];
  path?: string;
  queryCount: number;
  hitCount: number;
  skipped: SkippedItem[];
}

export async function searchIndex(request: SearchRequest, context: Context): Promise<Searched> {
  checkQuery(request);
  const { out, force = false, index, queries: file, within, dataset } = request;
  if (out === undefined) {
    const [queries, results] = [[] as NamedQuery[], [] as SearchResults['results']];
    const found = await search(request, context, (named, lists) => {
      for (const query of named) queries.push(query);
      for (const hits of lists) results.push(hits);
    });
    return { results, queries, ...found };
  }
  const open = (await import('./hit-file.ts')).hitFormat(out, request.reconstruct);
  const sources = [index, file, within, dataset, request.image].filter((path) => path !== undefined);
  return writeOutput({ path: out, force, sources }, context, async ({ path }) => {
    const hitFile = await open(path);
    const found = await search(request, context, (named, lists) => hitFile.add(named, lists));
    await hitFile.finish();
    return { results: [], path: out, ...found };
  });
}

async function search(
  request: SearchRequest,
  context: Context,
  take: (queries: NamedQuery[], hits: SearchResults['results']) => unknown,
): Promise<Omit<Searched, 'results'>> {
  const { queries, within, out, dataset } = request;
  const bad = new BadItems(request.skipBad ?? false);
  const choice = { ...request, asQueries: true, encoding: context.encoding };
  const modality = queries === undefined ? undefined : await modalityAt(queries, choice, context);
  if (!modality && (request.modality ?? request.idField ?? request.textField) !== undefined)
    throw new BoxwoodError('usage', '--of, --id-field and --text-field apply only to --queries with texts or photos');
  const embedded =
    modality && (await (await import('./embedded-queries.ts')).embeddedQueries({ ...request, modality }, bad, context));
  const describe = await hitDescriber(cachedIndex(request.index), dataset, context);
  const counts = { queryCount: 0, hitCount: 0 };
  let hasWarned = false;
  const options: SearchOptions = {
    ...request,
    embedded,
    bad,
    isStreamed: out !== undefined,
    async take({ named, lists, labels, expected }) {
      counts.queryCount += lists.length;
      counts.hitCount += labels.length;
      const isFew = out !== undefined || Math.max(expected, counts.hitCount) <= MOST_HITS_DESCRIBED;
      if (!isFew && !hasWarned)
        context.warn(`Past ${formatCount(MOST_HITS_DESCRIBED)} hits, only --out gives their texts and metadata`);
      hasWarned = !isFew;
      await describe(lists.flat(), isFew ? labels : undefined);
      await take(named, lists);
    },
  };
  const found =
    within !== undefined && isFolder(within)
      ? await (
          await import('./within-database.ts')
        ).withMembership(within, cachedIndex(request.index), context, (belongs) =>
          findHits({ ...options, belongs }, context),
        )
      : await findHits(options, context);
  return {
    metric: found.metric,
    device: found.device,
    searchMs: found.searchMs,
    box: found.box,
    ...counts,
    skipped: bad.skipped,
  };
}
