// The workers' part of matching: which of some pictures with like thumbnails are copies of which.
import { BoxwoodError } from '../../base/errors.ts';
import { defineTask } from '../../base/threads/tasks.ts';
import { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Container, Member } from '../../data/datasets/sample.ts';
import { Detail, DETAIL_SOURCE, misfit } from './close-look.ts';
import { decode } from './decode.ts';
import { inTurn } from './in-turn.ts';
import { distanceBetween, type Size } from './planes.ts';
import { readSpooled, type Spooled } from './spool.ts';

export interface Candidate {
  /** Its dataset's place in the setup. */
  source: number;
  place: Member | Spooled;
  stored: Size;
  step: number;
  /** Whether others can be copies of it, and whether it can be a copy. */
  mayLead: boolean;
  mayFollow: boolean;
}

export interface SortingSetup {
  sources: { dataset: string; containers: Container[] }[];
  lock: Int32Array;
  /** Becomes 1 at a cancel, since one group may take minutes. */
  cancelled: Int32Array;
}

/** Among pages of one template, these bound the work for each picture. Beyond them a copy may be missed. */
const MOST_ORIGINALS = 512;
const MOST_CLOSE_LOOKS = 6;
/** In the units of `misfit`: about what one small changed digit adds at half size. */
const CLEAR_LEAD = 700;
const DETAILS_KEPT = 10;

interface Original {
  index: number;
  outline: Uint8ClampedArray;
}

/**
 * Takes groups with the best picture first, and gives for each picture the index of its original, or its own. A copy
 * must match the original itself, so a chain of small changes never joins two different pictures.
 */
export const sortOut = defineTask(import.meta.url, 'sortOutPhotos', ({ sources, lock, cancelled }: SortingSetup) => {
  const readers = sources.map(({ dataset, containers }) => new MemberReader(dataset, containers));

  async function load({ source, place, stored, step }: Candidate): Promise<Detail | undefined> {
    if (Atomics.load(cancelled, 0)) throw new BoxwoodError('cancelled', 'Cancelled');
    const bytes = 'name' in place ? await readers[source].read(place) : readSpooled(place);
    const planes = await decode(bytes, { stored, lock, ...DETAIL_SOURCE });
    return planes && new Detail(planes, stored, step);
  }

  async function sortGroup(group: Candidate[]): Promise<number[]> {
    const originalOf = group.map((_, index) => index);
    /** Both have the least recently used first. */
    const originals = new Set<Original>();
    const details = new Map<number, Detail | undefined>();
    const detailOf = async (index: number): Promise<Detail | undefined> => {
      const detail = details.get(index) ?? (await load(group[index]));
      details.delete(index);
      if (details.size >= DETAILS_KEPT) details.delete(details.keys().next().value ?? 0);
      details.set(index, detail);
      return detail;
    };
    for (const [index, { mayLead, mayFollow }] of group.entries()) {
      const detail = await detailOf(index);
      if (!detail) continue;
      const fits: { original: Original; misfit: number }[] = [];
      for (const original of mayFollow ? nearestOf(originals, detail) : []) {
        const other = await detailOf(original.index);
        if (other) fits.push({ original, misfit: misfit(other, detail) });
      }
      const [best, second] = fits.filter((fit) => fit.misfit < Infinity).sort((a, b) => a.misfit - b.misfit);
      // A copy of one of two originals, too blurred to say which, stays alone. It is a leak either way.
      if (mayLead ? second && second.misfit - best.misfit < CLEAR_LEAD : !best) continue;
      const match = best?.original ?? { index, outline: detail.outline };
      originals.delete(match);
      originalOf[index] = match.index;
      if (originals.add(match).size > MOST_ORIGINALS) originals.delete(originals.values().next().value ?? match);
    }
    return originalOf;
  }

  return inTurn(sortGroup, readers);
});

function nearestOf(originals: Iterable<Original>, { outline }: Detail): Original[] {
  return Array.from(originals, (original) => ({ original, distance: distanceBetween(original.outline, outline) }))
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_CLOSE_LOOKS)
    .map(({ original }) => original);
}
