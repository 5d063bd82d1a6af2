// id2len.json, for work on all of a DB's texts, however many there are.
import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import type { JsonMembers } from '../../formats/json/json-members.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import type { KeyTable } from '../../formats/text/key-table.ts';
import { LENGTHS_FILE, readSidePieces } from './side-files.ts';

export const MAX_TEXT_TOKENS = 1_000_000;

export interface TextListing {
  /** In the order in which the trainer sees them. */
  readonly ids: KeyTable;
  /** Asking for them is an error if one is no number of tokens. */
  readonly lengths: Uint32Array;
}

/** Fills `ids`, which must be empty. */
export async function readListing(
  folder: string,
  ids: KeyTable,
  context: Pick<Context, 'signal'>,
): Promise<TextListing> {
  const path = join(folder, LENGTHS_FILE);
  const numbers = new ByteWriter();
  let failure: Error | undefined;
  for await (const piece of readSidePieces(folder, LENGTHS_FILE, context)) {
    ids.pushAll(at({ path }, () => piece.names()));
    try {
      if (!failure) numbers.append(new Uint8Array(lengthsOf(piece, path).buffer));
    } catch (error) {
      failure = error as Error;
    }
  }
  return {
    ids,
    get lengths(): Uint32Array {
      if (failure) throw failure;
      return new Uint32Array(numbers.bytes.buffer, 0, numbers.length / 4);
    },
  };
}

export function lengthsOf(listing: JsonMembers, path: string): Uint32Array {
  const lengths = listing.wholeNumbers();
  for (let index = 0; index < lengths.length; index++) {
    if (lengths[index] > MAX_TEXT_TOKENS) {
      const place = { path, key: listing.nameAt(index) };
      throw new BoxwoodError(
        'bad-value',
        `${at(place, () => stringifyPythonJson(listing.valueAt(index)))} is not a number of tokens`,
        place,
      );
    }
  }
  return lengths;
}
