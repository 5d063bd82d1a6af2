// How the ids of something lead to a dataset's samples, as far as that is on record.
import { BoxwoodError } from '../../base/errors.ts';
import { hasFingerprint } from '../../storage/fingerprint.ts';
import { attachmentsAt, hasFilter, type Attachment, type Keying } from './attachments.ts';
import type { Dataset } from './dataset.ts';
import { digestOfRows } from './digests.ts';
import { ID_WAYS } from './id-ways.ts';
import { lineageOf, type Ancestor, type MadeFrom } from './made-from.ts';

export interface KnownKeying extends Keying, Pick<MadeFrom, 'rowsDigest'> {
  /** Of the thing itself, or of what handed its ids down. */
  attachment?: Attachment;
}

/** From its attachment or its boxwood.json, or from those of what it was made from. */
export function knownKeying(dataset: Dataset, path: string, column?: string): KnownKeying | undefined {
  for (const ancestor of lineageOf(path)) {
    const attached = attachmentsAt(dataset, ancestor.path).filter((one) => (column ?? one.column) === one.column);
    if (attached.length === 1) return { ...attached[0], attachment: attached[0] };
    if (isMadeFrom(dataset, ancestor)) return ancestor.madeFrom;
    if (ancestor.source === undefined || ancestor.links.follow(ancestor.source).state !== 'found') break;
  }
  return undefined;
}

/** Image keys need their table, which only an attachment has. */
function isMadeFrom(dataset: Dataset, { madeFrom, links }: Ancestor): boolean {
  if (!madeFrom || !ID_WAYS.includes(madeFrom.idsAre) || madeFrom.idsAre === 'imageKey') return false;
  const [{ fingerprint }] = links.carried(madeFrom.dataset).concat({ path: '' });
  return fingerprint !== undefined && hasFingerprint(dataset.folder, fingerprint);
}

/** For the boxwood.json of what is made from these rows. */
export function madeFrom(dataset: string, keying: Keying, rows: Uint32Array): MadeFrom {
  const { idsAre, modality, where, top } = keying;
  return { dataset, idsAre, modality, where, top, rowsDigest: hasFilter(keying) ? digestOfRows(rows) : undefined };
}

export function requireSomeRows(dataset: Dataset, rows: Uint32Array): Uint32Array {
  if (rows.length > 0) return rows;
  throw new BoxwoodError('empty-input', 'the filter keeps no sample', { path: dataset.folder });
}
