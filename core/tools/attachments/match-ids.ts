// Finds the one way in which a list of ids leads to a dataset's samples. Where two ways fit and disagree, the user says.
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { targetFinder, WAY_WORDS, type FindTargets, type IdWay, type Targets } from '../../data/datasets/id-ways.ts';
import type { MatchCounts } from '../../data/images/match-ways.ts';
import type { SourceNames } from '../../data/images/source-names.ts';
import { matchImageKeys } from './image-keys.ts';

const EXAMPLES = 3;

export interface IdListing {
  path: string;
  /** Can be read again. Rows without ids give their numbers. */
  batches(): AsyncIterable<string[]> | Iterable<string[]>;
  /** `maybe` for an index that holds 0, 1, 2, … and does not say why. */
  isNumbered: boolean | 'maybe';
  /** Where it holds only some of the numbered rows: how many there were. */
  total?: number;
  /** Where the kind allows only one. */
  way?: IdWay;
  modality?: Modality;
  /** What an image DB's images were called. */
  names?: SourceNames;
}

/** Plain JSON. */
export interface IdMatch {
  idsAre: IdWay;
  ids: number;
  matched: number;
  /** Of those that did not match: the ids that fit several texts or photos. */
  ambiguous: number;
  unmatchedExamples: string[];
  /** The samples that some id leads to. */
  samples: number;
  /** For image keys: how many photos were found in each way. */
  names?: MatchCounts;
}

export interface MatchedIds {
  match: IdMatch;
  find: FindTargets;
  keys?: Map<string, string>;
}

interface Trial extends MatchedIds {
  hasId: Uint8Array;
}

/** `told` is a way that is on record, or that the user gave with `flag`. */
export async function matchIds(
  dataset: Dataset,
  listing: IdListing,
  { told, flag }: { told?: IdWay; flag: string },
  context: Context,
): Promise<MatchedIds> {
  const { path, isNumbered, modality } = listing;
  if (isNumbered === true && told && told !== 'position') {
    throw new BoxwoodError('usage', `${flag}: these vectors have no ids, so they can only go by position`, { path });
  }
  const only = told ?? listing.way ?? (isNumbered === true ? 'position' : undefined);
  const exact: IdWay[] =
    modality === 'text' ? ['text', 'sample', 'photoName'] : ['sample', 'photo', 'photoName', 'text'];
  let [best, rival] = await tryWays(
    dataset,
    listing,
    only ? [only] : [...exact, ...(isNumbered ? POSITION : [])],
    context,
  );
  if (!only && best.match.matched === 0) [best, rival] = await tryWays(dataset, listing, ['imageKey'], context);
  const { idsAre, ids, matched, ambiguous, unmatchedExamples } = best.match;
  const total = listing.total ?? ids;
  if ((idsAre === 'position' || (isNumbered && !only)) && total !== dataset.count) {
    const reason = `it has ${counted(total, 'vector')} without ids, and the dataset has ${counted(dataset.count, 'sample')}`;
    const remedy =
      isNumbered === true
        ? 'Give them ids with "boxwood vectors import --ids".'
        : `If 0, 1, 2, … are ids, give ${flag}.`;
    const hint = `Vectors go by position only if there is one for each sample. ${remedy}`;
    throw new BoxwoodError('shape-mismatch', reason, { path }, { hint });
  }
  if (rival) {
    const ways = [best, rival].map(({ match }) => `${formatCount(match.matched)} ${WAY_WORDS[match.idsAre]}`);
    const hint = `Say which is meant: ${flag} ${idsAre} or ${flag} ${rival.match.idsAre}.`;
    throw new BoxwoodError(
      'ambiguous',
      `its ids match ${ways.join(' and ')}, with different samples`,
      { path },
      { hint },
    );
  }
  if (matched > 0) return best;
  const [{ id, photos }] = dataset.samples([0]);
  const first = `The first sample is ${JSON.stringify(id)}${photos[0] ? `, with the photo ${JSON.stringify(photos[0].name)}` : ''}.`;
  const examples = someOf(unmatchedExamples.map((example) => JSON.stringify(example)));
  const what = ambiguous > 0 ? 'just one text or photo' : 'a sample';
  const reason = `none of its ids, such as ${examples}, leads to ${what} of ${dataset.folder}`;
  throw new BoxwoodError('unknown-key', reason, { path }, { hint: first });
}

const POSITION: IdWay[] = ['position'];

/** The way that matches most ids, and any that matches over half as many but takes an id to another sample. */
async function tryWays(
  dataset: Dataset,
  listing: IdListing,
  ways: IdWay[],
  context: Context,
): Promise<[best: Trial, rival?: Trial]> {
  const trials: Trial[] = [];
  for (const way of ways) trials.push(await newTrial(dataset, listing, way));
  const disagree = ways.map(() => ways.map(() => false));
  for await (const ids of listing.batches()) {
    const firstRows = trials.map((trial) => tally(trial, ids, trial.find(ids)));
    for (const [a, ours] of firstRows.entries()) {
      for (const [b, theirs] of firstRows.entries()) {
        disagree[a][b] ||= ours.some((row, index) => row >= 0 && theirs[index] >= 0 && row !== theirs[index]);
      }
    }
    context.progress({ stage: 'Matching ids', done: trials[0].match.ids, unit: 'ids' });
    await checkpoint(context);
  }
  const [best] = trials.toSorted((a, b) => b.match.matched - a.match.matched || b.match.ambiguous - a.match.ambiguous);
  const isRival = ({ match }: Trial, index: number): boolean =>
    disagree[trials.indexOf(best)][index] && 2 * match.matched > best.match.matched;
  return [best, trials.find(isRival)];
}

async function newTrial(dataset: Dataset, listing: IdListing, idsAre: IdWay): Promise<Trial> {
  const all = idsAre === 'imageKey' ? (await Array.fromAsync(listing.batches())).flat() : undefined;
  const keys = all && matchImageKeys(dataset, [...new Set(all.map(withoutRegion))], listing.names);
  return {
    match: { idsAre, ids: 0, matched: 0, ambiguous: 0, unmatchedExamples: [], samples: 0, names: keys?.ways },
    find: targetFinder(dataset, idsAre, (key) => keys?.photoNames.get(key)),
    keys: keys?.photoNames,
    hasId: new Uint8Array(dataset.count),
  };
}

function withoutRegion(id: string): string {
  return id.replace(/(?<=\.npz)#\d+$/, '');
}

/** Each id's first sample, or -1. */
function tally({ match, hasId }: Trial, ids: string[], found: Targets): Int32Array {
  match.ids += ids.length;
  return Int32Array.from(found, (targets, index) => {
    if (targets === 'ambiguous' || targets.length === 0) {
      match.ambiguous += Number(targets === 'ambiguous');
      if (match.unmatchedExamples.length < EXAMPLES) match.unmatchedExamples.push(ids[index]);
      return -1;
    }
    match.matched++;
    for (const { row } of targets) {
      match.samples += 1 - hasId[row];
      hasId[row] = 1;
    }
    return targets[0].row;
  });
}
