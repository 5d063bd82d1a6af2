// Each sample's problem, from what is known of its files and from its texts.
import { checkpoint, type Context } from '../../base/context.ts';
import { counted, formatCount, someOf } from '../../base/wording.ts';
import { formatByName } from '../../formats/photos/photo-header.ts';
import type { Findings } from './findings.ts';
import type { PhotoTable } from './photo-table.ts';
import { numberOfProblem, problemOfContent } from './problems.ts';

const SAMPLES_AT_ONCE = 2048;

export interface Verdicts {
  /** By row, as `PROBLEM_NUMBERS` has them. */
  problems: Uint8Array;
  /** The slots of files whose size is not the recorded one. */
  isResized: Uint8Array;
  /** Photos in a format that sharp does not read. */
  undecoded: number;
}

export async function judgeSamples(table: PhotoTable, findings: Findings, context: Context): Promise<Verdicts> {
  const verdicts = await judgePhotos(table, findings, context);
  const { dataset } = table;
  const { problems } = verdicts;
  const withTexts = Number(dataset.value('SELECT count(*) FROM short_fields WHERE text_count > 0'));
  const expected = { photos: table.files.length > 0, texts: 2 * withTexts > dataset.count };
  const sql = 'SELECT sample, text, role FROM texts WHERE sample >= ? AND sample < ? ORDER BY sample, position';
  for (let first = 0; first < dataset.count; first += SAMPLES_AT_ONCE) {
    await checkpoint(context);
    context.progress({ stage: 'Checking texts', done: first, total: dataset.count, unit: 'samples' });
    const rows = dataset.rows<[number, string, string | null]>(sql, first, first + SAMPLES_AT_ONCE);
    const bySample = Map.groupBy(rows, ([row]) => row);
    for (let row = first; row < Math.min(dataset.count, first + SAMPLES_AT_ONCE); row++) {
      const texts = (bySample.get(row) ?? []).map(([, text, role]) => ({
        text: String(text),
        role: role ?? undefined,
      }));
      const problem = problemOfContent({ texts }, table.filesOf(row).length, expected);
      problems[row] = Math.max(problems[row], numberOfProblem(problem));
    }
  }
  return verdicts;
}

async function judgePhotos(table: PhotoTable, findings: Findings, context: Context): Promise<Verdicts> {
  const { pictureOf, problemOf, bytes, isDecoded } = findings;
  const problems = new Uint8Array(table.dataset.count);
  const isResized = new Uint8Array(table.files.length);
  const folders = new Set(table.dataset.containers.flatMap(({ kind, number }) => (kind === 'folder' ? number : [])));
  const changed = { count: 0, names: [] as string[] };
  const undecoded = { count: 0, formats: new Set<string>() };
  let withoutFile = 0;
  for (const { slot, row, member } of table.members()) {
    if (slot % 4096 === 0) await checkpoint(context);
    const file = table.files[slot];
    const picture = pictureOf[file];
    const format = findings.formatOf(picture);
    const named = formatByName(member.name);
    const isMisnamed = format !== null && named !== undefined && named !== format;
    problems[row] = Math.max(problems[row], problemOf[file], isMisnamed ? numberOfProblem('wrong-type') : 0);
    if (member.container === undefined) withoutFile++;
    else if (picture && folders.has(member.container) && member.size !== bytes[picture]) {
      isResized[slot] = 1;
      if (changed.count++ < 3) changed.names.push(member.name);
    }
    if (format !== null && !problemOf[file] && !isDecoded[picture]) {
      undecoded.count++;
      undecoded.formats.add(format);
    }
  }
  if (changed.count > 0) {
    const photos = counted(changed.count, 'photo');
    context.warn(`${photos} changed or appeared since the dataset last saw them, such as ${someOf(changed.names)}.`);
  }
  if (undecoded.count > 0) {
    context.warn(
      `${counted(undecoded.count, 'photo')} could not be checked in full, since Boxwood has no decoder for their ` +
        `coding (${[...undecoded.formats].join(', ')}). Only exact copies of them are found.`,
    );
  }
  if (withoutFile > 0 && withoutFile === table.files.length) {
    const hint = 'Create it again with --photos DIR.';
    context.warn(`The dataset names photos, but has a file for none of the ${formatCount(withoutFile)}. ${hint}`);
  }
  return { problems, isResized, undecoded: undecoded.count };
}
