// `dataset scan`.
import { lastCheckpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { realPath } from '../../base/files.ts';
import { Dataset, withDataset } from '../../data/datasets/dataset.ts';
import { replaceLinks, setDuplicateFields, type SampleLink } from '../../data/datasets/duplicates.ts';
import { claimField } from '../../data/datasets/fields.ts';
import { LEAKS_NOTE, recordLeaks } from '../../data/datasets/leaks.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { newLargePhotoLock } from './decode.ts';
import { Findings } from './findings.ts';
import { judgeSamples, type Verdicts } from './judge-samples.ts';
import { findLeaks } from './leaks.ts';
import { matchPictures } from './match-pictures.ts';
import type { PhotoTable } from './photo-table.ts';
import { PROBLEM_NUMBERS, UNSCANNED } from './problems.ts';
import { readPhotos } from './read-photos.ts';
import { matchSamples, type SampleMatches } from './sample-copies.ts';
import { withScanCache } from './scan-cache.ts';

const ORIGIN = 'dataset scan';
const MEASURED = { width: 'integer', height: 'integer', bytes: 'integer', format: 'text', problem: 'text' } as const;

export interface ScanRequest extends SampleChoice {
  dataset: string;
  against?: string;
  threads?: number;
}

export interface Scanned {
  path: string;
  /** The samples that have been scanned, now or before. */
  count: number;
  unscanned: number;
  /** The files that were read this time. */
  read: number;
  /** Photos in a format that sharp does not read. */
  undecoded: number;
  problems: number;
  problemsByCode: Record<string, number>;
  duplicates: number;
  duplicateGroups: number;
  /** With those that were found before, unless `against` replaced them. */
  leaks: number;
}

interface Outcome extends Verdicts, SampleMatches {
  table: PhotoTable;
  findings: Findings;
  leaks?: { other: Dataset; rows: Int32Array };
}

export function scanDataset(request: ScanRequest, context: Context): Promise<Scanned> {
  const { against } = request;
  return withDataset(request.dataset, 'write', async (dataset) => {
    if (against === undefined) return scan(dataset, undefined, request, context);
    if (realPath(against) === realPath(dataset.folder)) {
      throw new BoxwoodError('usage', '--against: must be another dataset, since every sample would be a leak');
    }
    const other = new Dataset(against);
    try {
      return await scan(dataset, other, request, context);
    } finally {
      other.close();
    }
  });
}

async function scan(
  dataset: Dataset,
  other: Dataset | undefined,
  request: ScanRequest,
  context: Context,
): Promise<Scanned> {
  // A dataset that cannot be written should say so now, not after hours.
  dataset.db.exec('BEGIN IMMEDIATE; DELETE FROM notes WHERE false; ROLLBACK');
  const chosen = new Uint8Array(dataset.count);
  for (const row of chosenRows(dataset, request)) chosen[row] = 1;
  if (!chosen.includes(1)) context.warn('The filter keeps no sample.');

  const outcome = await withScanCache(dataset.folder, async (cache): Promise<Outcome> => {
    const scanning = { cache, context, threads: request.threads, lock: newLargePhotoLock() };
    // The other's photos go into this dataset's cache, so that the other is never written.
    const otherTable = other && (await readPhotos({ dataset: other, prefix: `${realPath(other.folder)}\n` }, scanning));
    const table = await readPhotos({ dataset, prefix: '', chosen }, scanning);
    const findings = new Findings(cache);
    const verdicts = await judgeSamples(table, findings, context);
    const originalOf = await matchPictures([table], findings, scanning);
    const matches = await matchSamples(table, { findings, originalOf, ...verdicts }, cache.db, context);
    const leaks = otherTable && { other, rows: await findLeaks(table, otherTable, findings, scanning) };
    return { table, findings, ...verdicts, ...matches, leaks };
  });

  context.progress({ stage: 'Setting fields', done: 0, total: dataset.count, unit: 'samples' });
  await lastCheckpoint(context);
  return dataset.db.transaction(() => save(outcome, context)).immediate();
}

function save(outcome: Outcome, { warn }: Context): Scanned {
  const { table, problems, keptOf, sharing, undecoded } = outcome;
  const { dataset } = table;
  saveMeasures(outcome, warn);
  function* copies(): Generator<SampleLink> {
    for (const [row, kept] of keptOf.entries()) yield [row, kept];
  }
  function* sharers(): Generator<SampleLink> {
    for (let at = 0; at < sharing.length; at += 2) yield [sharing[at], sharing[at + 1]];
  }
  replaceLinks(dataset, ORIGIN, copies());
  replaceLinks(dataset, 'shared photos', sharers());
  const { duplicates, groups } = setDuplicateFields(dataset, ORIGIN, warn);

  const counts = PROBLEM_NUMBERS.map(() => 0);
  for (const problem of problems) counts[problem]++;
  const byCode = PROBLEM_NUMBERS.flatMap((code, number) => (code && counts[number] ? [[code, counts[number]]] : []));
  const { [UNSCANNED]: unscanned = 0, ...problemsByCode } = Object.fromEntries(byCode.reverse());
  return {
    path: dataset.folder,
    count: dataset.count - unscanned,
    unscanned,
    read: table.examined,
    undecoded,
    problems: dataset.count - counts[0] - unscanned,
    problemsByCode,
    duplicates,
    duplicateGroups: groups,
    leaks: saveLeaks(outcome, warn),
  };
}

/** A sample's fields describe its first photo. */
function saveMeasures({ table, findings, problems, isResized }: Outcome, warn: Context['warn']): void {
  const { db, count } = table.dataset;
  const { pictureOf, width, height, bytes } = findings;
  for (const [name, type] of Object.entries(MEASURED)) claimField(db, { name, type, origin: ORIGIN }, warn);
  const columns = Object.keys(MEASURED).join();
  const update = db.prepare(`UPDATE short_fields SET (${columns}) = (?, ?, ?, ?, ?) WHERE _row = ?`);
  const resize = db.prepare('UPDATE photos SET size = ? WHERE sample = ? AND position = ?');
  const ifKnown = (size: number): bigint | null => (size ? BigInt(size) : null);
  for (let row = 0, slot = 0; row < count; row++) {
    const files = table.filesOf(row);
    const first = pictureOf[files[0] ?? 0];
    const sizes = [ifKnown(width[first]), ifKnown(height[first]), first ? BigInt(bytes[first]) : null];
    update.run(...sizes, findings.formatOf(first), PROBLEM_NUMBERS[problems[row]], row);
    files.forEach((file, position) => isResized[slot++] && resize.run(bytes[pictureOf[file]], row, position));
  }
}

function saveLeaks({ table, leaks }: Outcome, warn: Context['warn']): number {
  const { dataset } = table;
  const earlier = dataset.note<string>(LEAKS_NOTE);
  if (!leaks) {
    if (earlier && table.examined > 0) warn(`The field "leak" may be out of date. Scan with --against ${earlier}.`);
    return dataset.value<number>('SELECT count(DISTINCT sample) FROM leaks') ?? 0;
  }
  const { other, rows } = leaks;
  const against = realPath(other.folder);
  if (earlier && earlier !== against) warn(`The leaks that a scan found in ${earlier} are replaced.`);
  dataset.db.prepare('INSERT OR REPLACE INTO notes VALUES (?, ?)').run(LEAKS_NOTE, JSON.stringify(against));
  function* found(): Generator<[number, string]> {
    for (const [row, otherRow] of rows.entries()) if (otherRow >= 0) yield [row, other.idOf(otherRow) ?? ''];
  }
  return recordLeaks(dataset, ORIGIN, found(), warn);
}
