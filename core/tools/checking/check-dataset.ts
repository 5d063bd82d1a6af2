// What `check` finds in a dataset. It decodes no photo: that is the scan's work.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { formatCount } from '../../base/wording.ts';
import { readAttachments } from '../../data/datasets/attachments.ts';
import { followContainer } from '../../data/datasets/containers.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { findField } from '../../data/datasets/fields.ts';
import { requireSomeRows } from '../../data/datasets/keying.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import { stalenessOf, type Staleness } from '../../data/datasets/staleness.ts';
import { DATASET_FILE } from '../../storage/layouts.ts';
import type { LinkTarget } from '../../storage/links.ts';
import { resolveProvenance } from '../../storage/provenance.ts';
import { reportLink } from './check-others.ts';
import type { FaultCode, Findings } from './problems.ts';

const ROWS_AT_ONCE = 4096;
const LISTED = 'FROM json_each(?) AS listed CROSS JOIN short_fields ON _row = listed.value';

/** By a scan's `problem`. Any other is a photo that cannot be used. */
const SCAN_FAULTS: Record<string, FaultCode | undefined> = {
  unscanned: 'unscanned',
  'image-marks': 'image-marks',
  'empty-text': 'blank-text',
  'wrong-type': 'wrong-type',
};
const STALE_FAULTS: Record<Staleness['cause'], FaultCode> = {
  missing: 'attachment-missing',
  changed: 'stale-attachment',
  photos: 'stale-attachment',
  filter: 'attachment-filter',
};

export interface DatasetCheck {
  count: number;
  /** What is attached and is there, but for other datasets, which have their own problems. */
  attached: string[];
}

export function checkDataset(findings: Findings, choice: SampleChoice, context: Context): Promise<DatasetCheck> {
  return withDataset(findings.path, 'read', async (dataset) => {
    if (dataset.db.pragma('quick_check(1)', { simple: true }) !== 'ok') {
      throw new BoxwoodError('corrupt', 'the file is damaged', { path: join(dataset.folder, DATASET_FILE) });
    }
    const rows = requireSomeRows(dataset, chosenRows(dataset, choice));
    const places = new Map(dataset.containers.map((one) => [one.number, followContainer(dataset.folder, one)]));
    const folders = new Set(dataset.containers.flatMap(({ kind, number }) => (kind === 'folder' ? number : [])));
    const [problem, kept, leak] = ['problem', 'duplicate_of', 'leak'].map((name) => measured(dataset, name));
    if (problem === 'NULL') findings.add('unscanned', 'file', DATASET_FILE, 'no photo has been decoded');

    for (let done = 0; done < rows.length; done += ROWS_AT_ONCE) {
      context.progress({ stage: 'Checking samples', done, total: rows.length, unit: 'samples' });
      const listed = `[${rows.subarray(done, done + ROWS_AT_ONCE).join()}]`;
      const sql = `SELECT short_fields.id, ${problem}, ${kept}, ${leak} ${LISTED}`;
      for (const found of dataset.rows<Measures>(sql, listed)) reportMeasures(findings, found);
      const files = `SELECT short_fields.id, ${problem}, photos.name, photos.container, photos.size
        ${LISTED} CROSS JOIN photos ON photos.sample = _row`;
      for (const photo of dataset.rows<PhotoRow>(files, listed)) {
        checkPhoto(findings, photo, places.get(photo[3] ?? -1), folders);
      }
      await checkpoint(context);
    }
    checkSources(findings);
    return { count: rows.length, attached: checkAttachments(findings, dataset) };
  });
}

type Measures = [id: string, problem: string | null, kept: string | null, leak: string | null];
type PhotoRow = [id: string, problem: string | null, name: string, container: number | null, size: number | null];

/** The column, if Boxwood set it. A source's own `problem` may well be a maths question. */
function measured({ fields }: Dataset, name: string): string {
  return (findField(fields, name)?.origin ?? 'source') === 'source' ? 'NULL' : name;
}

function reportMeasures(findings: Findings, [id, problem, kept, leak]: Measures): void {
  if (problem !== null) findings.add(SCAN_FAULTS[problem] ?? 'broken-photo', 'sample', id, problem);
  if (kept !== null) findings.add('duplicate', 'sample', id, `a copy of ${kept}`);
  if (leak !== null) findings.add('leak', 'sample', id, `the other dataset has it as ${leak}`);
}

function checkPhoto(findings: Findings, photo: PhotoRow, place: LinkTarget | undefined, folders: Set<number>): void {
  const [id, problem, name, container, size] = photo;
  if (place?.state === 'missing') return findings.add('photos-lost', 'source', place.path, 'it is gone');
  if (place?.state === 'changed') return findings.add('photos-changed', 'source', place.path, 'it has changed');
  // A scan has told of these.
  if (problem === 'missing' || problem === 'unreadable') return;
  if (!place || container === null) return findings.add('photo-missing', 'sample', id, `it has no file for ${name}`);
  if (!folders.has(container)) return;
  const path = join(place.path, name);
  const now = statSync(path, { throwIfNoEntry: false })?.size;
  if (now === undefined) findings.add('photo-missing', 'sample', id, `${path} is not there`);
  else if (size !== null && now !== size) {
    findings.add('photo-changed', 'sample', id, `${path} had ${formatCount(size)} bytes, and has ${formatCount(now)}`);
  }
}

/** The dataset holds its own texts and fields, so a source that is gone does no harm. One that changed may say more. */
function checkSources(findings: Findings): void {
  const { sources = [], links } = resolveProvenance(findings.path) ?? {};
  for (const target of sources.flatMap((path) => links?.follow(path) ?? [])) {
    if (target.state === 'changed' && !findings.hasKey('photos-changed', target.path)) reportLink(findings, target);
  }
}

function checkAttachments(findings: Findings, dataset: Dataset): string[] {
  return readAttachments(dataset).flatMap((attachment) => {
    const stale = stalenessOf(dataset, attachment);
    if (stale) findings.add(STALE_FAULTS[stale.cause], 'attachment', attachment.path, `it ${stale.reason}`);
    return stale?.cause === 'missing' || attachment.kind === 'dataset' ? [] : attachment.path;
  });
}
