// Samples that another dataset, such as a test set, has too.
import { checkpoint } from '../../base/context.ts';
import { counted } from '../../base/wording.ts';
import type { Findings } from './findings.ts';
import { matchPictures } from './match-pictures.ts';
import type { PhotoTable } from './photo-table.ts';
import type { Scanning } from './read-photos.ts';
import { conversationsWithoutPhotos, digestOf, turnsOf } from './sample-copies.ts';

/**
 * For each sample the other's row, or -1. One shared photo is a leak, whatever the texts say. A conversation without
 * photos leaks if its turns are equal.
 */
export async function findLeaks(
  own: PhotoTable,
  other: PhotoTable,
  findings: Findings,
  scanning: Scanning,
): Promise<Int32Array> {
  const { pictureOf, problemOf } = findings;
  const { cache, context } = scanning;
  const broken = other.files.reduce((sum, file) => sum + Number(problemOf[file] > 0), 0);
  if (broken > 0) {
    const photos = counted(broken, 'photo');
    context.warn(`${other.dataset.folder} has ${photos} missing or broken. Leaks of those cannot be found.`);
  }

  const originalOf = await matchPictures([other, own], findings, scanning);
  const otherRows = new Int32Array(originalOf.length).fill(-1);
  for (let row = other.dataset.count - 1; row >= 0; row--) {
    for (const file of other.filesOf(row)) if (!problemOf[file]) otherRows[pictureOf[file]] = row;
  }
  const leaks = new Int32Array(own.dataset.count).fill(-1);
  for (let row = 0; row < leaks.length; row++) {
    for (const file of own.filesOf(row)) if (leaks[row] < 0) leaks[row] = otherRows[originalOf[pictureOf[file]]];
  }

  cache.db.exec('CREATE TEMP TABLE turns (digest PRIMARY KEY, sample) WITHOUT ROWID');
  const insert = cache.db.prepare('INSERT OR IGNORE INTO turns VALUES (?, ?)');
  const find = cache.db.prepare<[Buffer], number>('SELECT sample FROM turns WHERE digest = ?').pluck();
  for (const table of [other, own]) {
    for (const samples of table.dataset.batches(conversationsWithoutPhotos(table))) {
      await checkpoint(context);
      for (const sample of samples) {
        if (table === other) insert.run(digestOf(turnsOf(sample)), sample.row);
        else leaks[sample.row] = find.get(digestOf(turnsOf(sample))) ?? -1;
      }
    }
  }
  cache.db.exec('DROP TABLE turns');
  return leaks;
}
