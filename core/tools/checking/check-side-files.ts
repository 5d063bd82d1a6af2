// Whether id2len.json, txt2img.json and img2txts.json agree with a text DB's records.
// Each is read to its end before anything is reported, since a file that is broken says nothing.
import { join } from 'node:path';
import { closingAll } from '../../base/closing.ts';
import { Column, RowMap } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { IMAGES_FILE, LENGTHS_FILE, readSidePieces, TEXTS_FILE } from '../../data/text/side-files.ts';
import { MAX_TEXT_TOKENS } from '../../data/text/text-db.ts';
import { ONE_STRING, OTHER_VALUE, type JsonMembers } from '../../formats/json/json-members.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { packKeys } from '../../formats/text/key-table.ts';
import { EXAMPLES_KEPT, type Findings } from './problems.ts';
import { readSide } from './read-side.ts';
import type { TextRecords } from './text-records.ts';

export interface TextCheck {
  findings: Findings;
  records: TextRecords;
  context: Context;
}

/** The texts that the trainer sees. The maps need no others. */
type Listed = Pick<RowMap, 'has'>;

const [AGREES, DIFFERS] = [0, 1];

/** False if the file is missing or broken, which is then a finding. */
async function readPieces(
  { findings, context }: TextCheck,
  name: string,
  visit: (piece: JsonMembers) => void,
): Promise<boolean> {
  const read = async (): Promise<true> => {
    let failure: Error | undefined;
    for await (const piece of readSidePieces(findings.path, name, context)) {
      try {
        if (!failure) visit(piece);
      } catch (error) {
        // Broken JSON further on is the greater fault.
        failure = error as Error;
      }
    }
    if (failure) throw failure;
    return true;
  };
  return (await readSide(join(findings.path, name), read, findings)) ?? false;
}

/** Returns each listed text's length. */
export async function checkLengths(check: TextCheck): Promise<RowMap | undefined> {
  const { findings, records, context } = check;
  const lengths = new RowMap();
  const isRead = await readPieces(check, LENGTHS_FILE, (piece) => {
    const numbers = piece.wholeNumbers(true);
    records.ids.addAll(piece.names()).forEach((row, index) => {
      lengths.set(row, numbers[index] <= MAX_TEXT_TOKENS ? numbers[index] : lengthAt(piece, index));
    });
  });
  if (!isRead) return undefined;
  const report = findings.reporter('text', records.ids);
  await lengths.each(context, (row, length) => {
    const own = records.lengthAt(row) ?? length;
    if (!records.has(row)) report('missing-record', row, 'absent from data.mdb');
    if (own !== length) report('wrong-length', row, () => `listed as ${length}, but the record has ${own}`);
  });
  await records.each(context, (row) => {
    if (records.lengthAt(row) !== undefined && !lengths.has(row)) report('unlisted-record', row, 'not listed');
  });
  return lengths;
}

function lengthAt(members: JsonMembers, index: number): number {
  const length = members.valueAt(index);
  if (typeof length === 'number' && Number.isInteger(length) && length >= 0 && length <= MAX_TEXT_TOKENS) return length;
  throw new BoxwoodError('bad-value', 'this is not a number of tokens', { key: members.nameAt(index) });
}

/** Returns the texts of txt2img.json that id2len.json does not list, in their order. */
export async function checkImageMap(check: TextCheck, lengths: RowMap | undefined): Promise<Column | undefined> {
  const { findings, records, context } = check;
  const named = new RowMap();
  const isRead = await readPieces(check, IMAGES_FILE, (piece) => {
    const rows = records.ids.addAll(piece.names());
    const { keys, counts } = piece.strings();
    const images = records.imageKeys.findAll(keys);
    let next = 0;
    const agrees = (row: number, index: number): boolean => {
      if (counts[index] === ONE_STRING) return images[next++] === records.images.get(row);
      if (counts[index] === OTHER_VALUE)
        return stringifyPythonJson(piece.valueAt(index)) === stringifyPythonJson(records.imageKeysAt(row));
      const [own, list] = [records.images.get(row), images.subarray(next, (next += counts[index]))];
      return Array.isArray(own) && own.length === list.length && own.every((image, place) => image === list[place]);
    };
    rows.forEach((row, index) => named.set(row, agrees(row, index) ? AGREES : DIFFERS));
  });
  if (!isRead) return undefined;

  const report = findings.reporter('text', records.ids);
  const listed: Listed = lengths ?? records;
  const nameless = records.imageKeys.indexOf('');
  const namesImages = (row: number): boolean => (records.images.get(row) ?? nameless) !== nameless;
  const further = new Column();
  await named.each(context, (row) => {
    if (!records.has(row)) report('txt2img-mismatch', row, 'listed, but it has no record');
    else if (!lengths?.has(row)) further.push(row);
  });
  // Only the first few are shown, so no value was kept. A second reading finds theirs.
  const shown = new Map<number, string>();
  await records.each(context, (row) => {
    if (shown.size < EXAMPLES_KEPT && named.get(row) === DIFFERS && namesImages(row)) shown.set(row, '');
  });
  for await (const piece of shown.size > 0 ? readSidePieces(findings.path, IMAGES_FILE, context) : []) {
    records.ids.findAll(piece.names()).forEach((row, index) => {
      if (shown.has(row)) shown.set(row, stringifyPythonJson(piece.valueAt(index)));
    });
  }
  await records.each(context, (row) => {
    if (named.get(row) === AGREES || !namesImages(row)) return;
    if (named.has(row)) {
      report(
        'txt2img-mismatch',
        row,
        () => `listed with ${shown.get(row)}, but the record has ${stringifyPythonJson(records.imageKeysAt(row))}`,
      );
    } else if (listed.has(row)) report('txt2img-mismatch', row, 'not listed');
  });
  named.close();
  return further;
}

export function checkTextMap(check: TextCheck, listed: Listed): Promise<void> {
  const { findings, records, context } = check;
  const { ids, imageKeys } = records;
  return closingAll(async (own) => {
    // Each image has a place in `lists`, which holds a count and then the texts' rows.
    const [places, lists, timesListed] = [own(new RowMap()), own(new Column()), own(new Column())];
    const isRead = await readPieces(check, TEXTS_FILE, (piece) => {
      const images = imageKeys.addAll(piece.names());
      const { keys, counts } = piece.strings();
      const rows = ids.addAll(keys);
      let next = 0;
      images.forEach((image, index) => {
        places.set(image, lists.length);
        if (counts[index] < 0) {
          const odd = ids.addAll(packKeys(idsAt(piece, index)));
          lists.push(odd.length);
          return odd.forEach((row) => lists.push(row));
        }
        lists.push(counts[index]);
        for (let left = counts[index]; left > 0; left--) lists.push(rows[next++]);
      });
    });
    if (!isRead) return;
    const reporter = findings.reporter('text', ids);
    const report = (row: number, detail: () => string): void => reporter('img2txts-mismatch', row, detail);
    const ownKeys = (row: number): string => [records.imageKeysAt(row)].flat().join(' and ');
    await places.each(context, (image, place) => {
      for (let turn = 1; turn <= lists.get(place); turn++) {
        const row = lists.get(place + turn);
        const images = records.images.listAt(row);
        if (images.includes(image)) timesListed.set(row, timesListed.get(row) + 1);
        else if (images.length > 0)
          report(row, () => `listed under ${imageKeys.at(image)}, but the record has ${ownKeys(row)}`);
        else if (!records.has(row)) report(row, () => `listed under ${imageKeys.at(image)}, but it has no record`);
      }
    });
    await records.each(context, (row) => {
      const excess = timesListed.get(row) - records.images.listAt(row).length;
      if (excess > 0) report(row, () => 'listed twice');
      else if (excess < 0 && listed.has(row)) report(row, () => `not listed under ${ownKeys(row)}`);
    });
  });
}

function idsAt(members: JsonMembers, index: number): string[] {
  const ids = members.valueAt(index);
  // The trainer looks them up as they are, and 7 is not "7".
  if (Array.isArray(ids) && ids.every((id) => typeof id === 'string')) return ids;
  throw new BoxwoodError('bad-value', 'this is not a list of ids in quotes', { key: members.nameAt(index) });
}
