// Groups of duplicates: their pages, why each keeps the one that it keeps, and choices made by hand.
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { CopyGroups, meritOf, type HandChoice } from '../../../data/datasets/copy-groups.ts';
import { withDataset, type Dataset } from '../../../data/datasets/dataset.ts';
import { chooseByHand } from '../../../data/datasets/duplicates.ts';
import { pageOf, type Page, type PageRange } from '../page.ts';
import { idsOfRows } from '../sample-sets.ts';
import { NO_COPY, NO_LEAK } from './rule-sql.ts';
import { forgetSieve, Sieve, withSieve } from './sieve.ts';

/** What sets the kept one above the best of the others. */
export type KeptFor = 'hand' | 'soundness' | 'pixels' | 'compression' | 'order';

type Measures = [width: number | null, height: number | null, bytes: number | null];
const MEASURES = 'SELECT width, height, bytes FROM short_fields WHERE _row = ?';

export interface GroupMember {
  id: string;
  role: 'kept' | 'copy' | 'apart';
  /** The place of the first of the other rules that removes it. */
  removedBy?: number;
  /** Of its first photo, once that is scanned. */
  measures?: Measures;
}

export interface CopyGroup {
  /** The id of its first sample, which no choice changes. */
  name: string;
  size: number;
  /** Its members that are duplicates now. */
  copies: number;
  keptFor?: KeptFor;
  hasChoices: boolean;
  /** The range that was asked for. The kept one is first of all. */
  members: GroupMember[];
}

export interface GroupRequest extends PageRange {
  path: string;
  /** The other rules that are on. */
  rules: string[];
  onlyLost: boolean;
  /** Only the group of this sample. */
  of?: string;
  members: PageRange;
}

export type Choices = [id: string, choice: HandChoice | null][];

export type Decision =
  | { action: 'keep' | 'set apart' | 'set all apart' | 'reset'; id: string }
  | { action: 'rescue'; rules: string[] }
  | { action: 'restore'; choices: Choices };

interface Standing {
  copies: CopyGroups;
  isCopy: Uint8Array;
  keptOf(members: readonly number[]): number | undefined;
}

async function standingOf(sieve: Sieve): Promise<Standing> {
  const copies = await sieve.remember('groups', () => {
    const found = new CopyGroups(sieve.dataset);
    found.groups.sort((a, b) => b.length - a.length || a[0] - b[0]);
    return found;
  });
  const isCopy = await sieve.removedBy(NO_COPY);
  const isKept = (row: number): boolean => !isCopy[row] && copies.choices.get(row) !== 'not a duplicate';
  return { copies, isCopy, keptOf: (members) => members.find(isKept) };
}

/**
 * Groups that vanish because another rule removes the kept one, each with its copies that would pass. A copy of a leak
 * is as good as a leak, so such a group is meant to go.
 */
async function lostGroups(sieve: Sieve, rules: readonly string[]): Promise<Map<number[], number[]>> {
  const { copies, isCopy, keptOf } = await standingOf(sieve);
  const gone = await sieve.removedByAny(rules);
  const leaks = rules.includes(NO_LEAK) ? await sieve.removedBy(NO_LEAK) : undefined;
  const lost = new Map<number[], number[]>();
  for (const members of copies.groups) {
    const kept = keptOf(members);
    const passing =
      kept !== undefined && gone[kept] && !leaks?.[kept] ? members.filter((row) => isCopy[row] && !gone[row]) : [];
    if (passing.length > 0) lost.set(members, passing);
  }
  return lost;
}

export function lostGroupCount(path: string, rules: readonly string[], context: Context): Promise<number> {
  return withSieve(path, context, async (sieve) => (await lostGroups(sieve, rules)).size);
}

/** The largest groups first. */
export function groupPage(request: GroupRequest, context: Context): Promise<Page<CopyGroup>> {
  const { path, rules, of, members: range } = request;
  return withSieve(path, context, async (sieve) => {
    const { dataset } = sieve;
    const { copies, isCopy, keptOf } = await standingOf(sieve);
    const removers = await Array.fromAsync(rules, (rule) => sieve.removedBy(rule));
    const isScanned = sieve.hasMeasured('problem');
    let groups = request.onlyLost ? [...(await lostGroups(sieve, rules)).keys()] : copies.groups;
    if (of !== undefined) groups = [groupOf(dataset, copies, of).members];
    return pageOf(groups.length, request, (place) => {
      const members = groups[place];
      const kept = keptOf(members);
      const others = members.filter((row) => isCopy[row]);
      const ordered = kept === undefined ? members : [kept, ...members.filter((row) => row !== kept)];
      const shown = ordered.slice(range.offset, range.offset + range.limit);
      const isByHand = kept !== undefined && copies.choices.has(kept);
      return {
        name: dataset.idOf(members[0]) ?? '',
        size: members.length,
        copies: others.length,
        keptFor:
          kept === undefined || others.length === 0 ? undefined : isByHand ? 'hand' : reasonFor(sieve, kept, others),
        hasChoices: members.some((row) => copies.choices.has(row)),
        members: idsOfRows(dataset, shown).map((id, index): GroupMember => {
          const row = shown[index];
          const remover = removers.findIndex((removed) => removed[row]);
          const role = isCopy[row] ? 'copy' : row === kept ? 'kept' : 'apart';
          const measures = isScanned ? dataset.rows<Measures>(MEASURES, row)[0] : undefined;
          return { id, role, removedBy: remover < 0 ? undefined : remover, measures };
        }),
      };
    });
  });
}

function reasonFor(sieve: Sieve, kept: number, others: readonly number[]): KeptFor {
  if (!sieve.hasMeasured('problem')) return 'order';
  const facts = (rows: readonly number[]): [isSound: number, pixels: number, bytes: number][] =>
    sieve.dataset.rows(
      `SELECT DISTINCT problem IS NULL, coalesce(width * height, 0), bytes FROM short_fields
       WHERE _row IN (SELECT value FROM json_each(?))`,
      JSON.stringify(rows),
    );
  const [[isSound, pixels, bytes]] = facts([kept]);
  const asLarge = facts(others).filter((other) => other[1] >= pixels);
  const rivals = asLarge.filter((other) => other[0] === isSound);
  if (rivals.length === 0) return asLarge.length === 0 ? 'pixels' : 'soundness';
  return rivals.every((other) => other[2] < bytes) ? 'compression' : 'order';
}

function groupOf(dataset: Dataset, { groups }: CopyGroups, id: string): { row: number; members: number[] } {
  const row = dataset.rowOf(id) ?? -1;
  const members = groups.find((group) => group.includes(row));
  if (members) return { row, members };
  throw new BoxwoodError('unknown-key', 'this sample is in no group of duplicates', { path: dataset.folder, key: id });
}

/** Returns the choices that an undo restores. */
export function decide(path: string, decision: Decision, context: Context): Promise<Choices> {
  return withDataset(path, 'write', async (dataset) => {
    const before = chooseByHand(dataset, await choicesFor(new Sieve(dataset, context), decision));
    forgetSieve();
    const ids = idsOfRows(dataset, before.keys());
    return Array.from(before.values(), (choice, place) => [ids[place], choice]);
  });
}

async function choicesFor(sieve: Sieve, decision: Decision): Promise<Map<number, HandChoice | null>> {
  const { dataset } = sieve;
  const choices = new Map<number, HandChoice | null>();
  if (decision.action === 'restore') {
    for (const [id, choice] of decision.choices) choices.set(dataset.rowOf(id) ?? -1, choice);
    choices.delete(-1);
    return choices;
  }
  const { copies } = await standingOf(sieve);
  const keep = (members: readonly number[], kept: number): void => {
    for (const row of members) if (copies.choices.get(row) === 'kept by hand') choices.set(row, null);
    choices.set(kept, 'kept by hand');
  };
  if (decision.action === 'rescue') {
    const merit = meritOf(dataset);
    for (const [members, passing] of await lostGroups(sieve, decision.rules)) {
      keep(members, copies.best(passing, merit) ?? passing[0]);
    }
    return choices;
  }
  const { row, members } = groupOf(dataset, copies, decision.id);
  if (decision.action === 'keep') keep(members, row);
  else if (decision.action === 'set apart') choices.set(row, 'not a duplicate');
  else for (const member of members) choices.set(member, decision.action === 'reset' ? null : 'not a duplicate');
  return choices;
}
