// From copies of pictures to copies of samples.
import { createHash } from 'node:crypto';
import { checkpoint, type Context } from '../../base/context.ts';
import { isConversation, type Sample } from '../../data/datasets/sample.ts';
import type { Database } from '../../storage/sqlite.ts';
import type { Findings } from './findings.ts';
import type { PhotoTable } from './photo-table.ts';
import { PROBLEM_NUMBERS, UNSCANNED } from './problems.ts';

/** For each sample the row of another, or its own. */
export interface SampleMatches {
  keptOf: Uint32Array;
  /** Pairs of rows, one after another, of samples that hold the same picture or copies of it. */
  sharing: Uint32Array;
}

/**
 * Samples with one `key` are copies. Those that lie in the best one's very files are kept too, one for each different
 * content: they are a photo's several captions. Any other is a copy of the kept one with its content, or of the best.
 */
const KEPT_ROWS = `
  WITH ranked AS (
    SELECT sample, key, content, first_value(sample) OVER best AS best, files = first_value(files) OVER best AS in_best,
      row_number() OVER best AS rank
    FROM alike WINDOW best AS (PARTITION BY key ORDER BY has_problem, pixels DESC, step, bytes DESC, sample))
  SELECT sample, iif(first_value(in_best) OVER same, first_value(sample) OVER same, best)
  FROM ranked WINDOW same AS (PARTITION BY key, content ORDER BY in_best DESC, rank)`;

export function digestOf(value: unknown): Buffer {
  return createHash('sha256').update(JSON.stringify(value)).digest().subarray(0, 16);
}

export function turnsOf({ texts }: Sample): unknown {
  return texts.map(({ role, text }) => [role, text]);
}

export function conversationsWithoutPhotos({ dataset }: PhotoTable): Uint32Array {
  const sql = `SELECT sample FROM texts WHERE position = 0 AND role NOT NULL
    AND NOT EXISTS (SELECT 1 FROM photos WHERE photos.sample = texts.sample)`;
  return Uint32Array.from(dataset.db.prepare<[], number>(sql).pluck().iterate());
}

/** `scratch` is any database that can hold a temporary table. */
export async function matchSamples(
  table: PhotoTable,
  { findings, originalOf, problems }: { findings: Findings; originalOf: Uint32Array; problems: Uint8Array },
  scratch: Database,
  context: Context,
): Promise<SampleMatches> {
  const { dataset } = table;
  const { pictureOf, problemOf, width, height, step, bytes } = findings;
  // Two broken files are no copies of each other, though a file is always the same as itself.
  const classOf = (file: number): number => (problemOf[file] ? originalOf.length + file : originalOf[pictureOf[file]]);

  const firstRows = new Int32Array(originalOf.length + pictureOf.length).fill(-1);
  const mayBeCopy = new Uint8Array(dataset.count);
  const sharing = new Uint32Array(2 * table.files.length);
  let sharingEnd = 0;
  for (let row = 0; row < dataset.count; row++) {
    for (const file of table.filesOf(row)) {
      const first = firstRows[classOf(file)];
      if (first < 0) firstRows[classOf(file)] = row;
      else {
        mayBeCopy[row] = mayBeCopy[first] = 1;
        sharing[sharingEnd++] = row;
        sharing[sharingEnd++] = first;
      }
    }
  }
  for (const row of conversationsWithoutPhotos(table)) mayBeCopy[row] = 1;

  scratch.exec('CREATE TEMP TABLE alike (sample, key, files, content, has_problem, pixels, step, bytes)');
  const insert = scratch.prepare('INSERT INTO alike VALUES (?, ?, ?, ?, ?, ?, ?, ?)');
  const keptOf = new Uint32Array(dataset.count).map((_, row) => row);
  const rows = keptOf.filter((row) => mayBeCopy[row] && PROBLEM_NUMBERS[problems[row]] !== UNSCANNED);
  for (const samples of dataset.batches(rows)) {
    await checkpoint(context);
    for (const sample of samples) {
      const { row, boxes } = sample;
      const files = [...table.filesOf(row)];
      const key = digestOf([files.map(classOf), isConversation(sample) && turnsOf(sample)]);
      const content = digestOf([turnsOf(sample), boxes.map((box) => ({ ...box, fields: undefined }))]);
      const first = pictureOf[files[0] ?? 0];
      const merits = [Number(problems[row] > 0), width[first] * height[first], step[first], bytes[first]];
      insert.run(row, key, files.join(), content, ...merits);
    }
  }
  for (const [row, kept] of scratch.prepare<[], [number, number]>(KEPT_ROWS).raw().iterate()) keptOf[row] = kept;
  scratch.exec('DROP TABLE alike');
  return { keptOf, sharing: sharing.subarray(0, sharingEnd) };
}
