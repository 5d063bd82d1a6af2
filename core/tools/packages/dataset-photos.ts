// Moves a packed dataset's photos into tars of its own, so that it needs nothing else and carries no other photo.
import { appendFileSync } from 'node:fs';
import { extname } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import type { Dataset } from '../../data/datasets/dataset.ts';
import { findField } from '../../data/datasets/fields.ts';
import type { MemberReader } from '../../data/datasets/member-reader.ts';
import type { Member, Sample } from '../../data/datasets/sample.ts';
import { encodeTarMembers, TAR_END } from '../../formats/archives/ustar.ts';

const MOST_TAR_BYTES = 1 << 30;
const TAR_HEADER_BYTES = 512;
/** A scan has said that there is no file to be had. */
const WITHOUT_FILE: unknown[] = ['missing', 'unreadable', 'too-large'];

export interface PhotoTar {
  /** Its container's number. */
  number: number;
  path: string;
  bytes: number;
}

export interface Gathering {
  /** Reads the original's photos. */
  reader: MemberReader;
  /** The containers that are in the package already. */
  staying: ReadonlySet<number>;
  pathOf(tar: number): string;
}

type Place = [container: number | null, offset: number | null, size: number | null];

/** Rewrites the rows of the copy's photos and other members. The caller lists the tars as containers. */
export async function gatherPhotos(
  copy: Dataset,
  { reader, staying, pathOf }: Gathering,
  context: Context,
): Promise<{ tars: PhotoTar[]; missing: number }> {
  const { db, count, containers } = copy;
  const firstNumber = containers.reduce((most, { number }) => Math.max(most, number + 1), 0);
  const inParquet = new Set(containers.flatMap(({ kind, number }) => (kind === 'parquet' ? number : [])));
  const isScanned = findField(copy.fields, 'problem')?.origin === 'dataset scan';
  const tars: PhotoTar[] = [];
  let [written, missing] = [0, 0];

  function append({ name }: Member, bytes: Buffer): Place {
    if ((tars.at(-1)?.bytes ?? Infinity) >= MOST_TAR_BYTES) {
      tars.push({ number: firstNumber + tars.length, path: pathOf(tars.length), bytes: 0 });
    }
    const tar = tars[tars.length - 1];
    // Names may repeat, be URLs or leave their folder. The table of photos keeps them.
    const ending = /^\.\w{1,8}$/.exec(extname(name))?.[0] ?? '';
    const encoded = encodeTarMembers([{ name: `${String(written++).padStart(9, '0')}${ending}`, bytes }]);
    appendFileSync(tar.path, encoded);
    tar.bytes += encoded.length;
    return [tar.number, tar.bytes - encoded.length + TAR_HEADER_BYTES, bytes.length];
  }

  async function move(member: Member, { fields }: Sample): Promise<Place> {
    const isKnownLost = member.size === undefined || (isScanned && WITHOUT_FILE.includes(fields.get('problem')));
    reader.placeOf(member.container as number);
    const bytes = await reader.read(member).catch((error: unknown) => {
      if (!(error instanceof BoxwoodError) || error.code === 'internal') throw error;
      if (isKnownLost) return undefined;
      if (error.code !== 'missing-image') throw error;
      const hint = 'Put it back, or run "boxwood dataset scan" and leave it out with --where "problem IS NULL".';
      throw new BoxwoodError(error.code, error.reason, error.place, { hint });
    });
    if (bytes) return append(member, bytes);
    missing++;
    return [null, null, member.size ?? null];
  }

  // Samples that share a photo must still share it.
  db.exec('BEGIN; CREATE TEMP TABLE moved (old TEXT PRIMARY KEY, container, offset, size) WITHOUT ROWID');
  const movedTo = db.prepare<[string], Place>('SELECT container, offset, size FROM moved WHERE old = ?').raw();
  const remember = db.prepare('INSERT INTO moved VALUES (?, ?, ?, ?)');
  const updates = (['photos', 'extras'] as const).map((table) => ({
    table,
    update: db.prepare(
      `UPDATE ${table} SET (container, offset, size, field, item) = (?, ?, ?, ?, NULL) WHERE sample = ? AND position = ?`,
    ),
  }));
  for (const batch of copy.batches(new Uint32Array(count).map((_, row) => row))) {
    for (const sample of batch) {
      context.progress({ stage: 'Gathering photos', done: sample.row, total: count, unit: 'samples' });
      for (const { table, update } of updates) {
        for (const [position, member] of sample[table].entries()) {
          const { container, name, field, offset, item } = member;
          if (container === undefined || staying.has(container)) continue;
          const old = JSON.stringify([container, name, field, offset, item]);
          let place = movedTo.get(old);
          if (!place) remember.run(old, ...(place = await move(member, sample)));
          // In a tar, a photo's `field` is a WebDataset field, and no column.
          update.run(...place, table === 'photos' && inParquet.has(container) ? null : field, sample.row, position);
        }
      }
    }
    await checkpoint(context);
  }
  db.exec('COMMIT');
  for (const { path } of tars) appendFileSync(path, TAR_END);
  return { tars, missing };
}
