// The JSON files beside a text DB's LMDB.
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { release } from '../../base/release.ts';
import { ByteWriter } from '../../formats/bytes/byte-writer.ts';
import { FileSource } from '../../formats/bytes/file-source.ts';
import { JsonMembers, readMemberPieces } from '../../formats/json/json-members.ts';
import { stringifyPythonJson, type PyDict } from '../../formats/json/python-json.ts';
import { textAddon, type SideFileSource } from '../../native/text.ts';
import { MOST_UNSYNCED_BYTES } from '../../storage/appender.ts';
import { appendEntry } from './entries.ts';

export const META_FILE = 'meta.json';
export const LENGTHS_FILE = 'id2len.json';
export const IMAGES_FILE = 'txt2img.json';
export const TEXTS_FILE = 'img2txts.json';

const CONTENTS = [
  [LENGTHS_FILE, 'lengths'],
  [IMAGES_FILE, 'images'],
  [TEXTS_FILE, 'texts'],
] as const;
const WRITE_BYTES = 1 << 19;

export function readSideFile(folder: string, name: string): JsonMembers {
  const path = join(folder, name);
  return at({ path }, () => new JsonMembers(readFileSync(path)));
}

/** In little memory, whatever the file's size. A piece is valid only until the next. */
export async function* readSidePieces(
  folder: string,
  name: string,
  context: Pick<Context, 'signal'>,
): AsyncGenerator<JsonMembers> {
  const file = new FileSource(join(folder, name));
  try {
    yield* readMemberPieces(file, context);
  } catch (error) {
    throw context.signal.aborted ? error : toBoxwoodError(error, { path: file.path });
  } finally {
    file.close();
  }
}

/** Writes byte for byte what Python's `json.dump` does. It yields a file's path after each piece, for a pause. */
export function* writeSideFiles(folder: string, texts: SideFileSource, meta: PyDict): Generator<string> {
  for (const [name, content] of CONTENTS) {
    const path = join(folder, name);
    const next = new Uint32Array(1);
    writeFileSync(path, '{');
    for (let members; (members = texts.members(content, next, WRITE_BYTES)).length > 0;) {
      appendFileSync(path, members);
      release(members);
      yield path;
    }
    appendFileSync(path, '}');
  }
  writeFileSync(join(folder, META_FILE), stringifyPythonJson(meta, 4));
}

/** The same, with pauses for a cancel. The disk keeps up, so that the final sync has little left to do. */
export async function saveSideFiles(
  folder: string,
  texts: SideFileSource,
  meta: PyDict,
  context: Pick<Context, 'signal'>,
): Promise<void> {
  let flushing: Promise<void> | undefined;
  let [unflushed, pieces] = ['', 0];
  const flushInTurn = async (path: string): Promise<void> => {
    await flushing;
    (flushing = flush(path)).catch(() => {});
    pieces = 0;
  };
  for (const path of writeSideFiles(folder, texts, meta)) {
    if (unflushed && (path !== unflushed || ++pieces * WRITE_BYTES > MOST_UNSYNCED_BYTES)) await flushInTurn(unflushed);
    unflushed = path;
    await checkpoint(context);
  }
  if (unflushed) await flushInTurn(unflushed);
  await flushing;
}

async function flush(path: string): Promise<void> {
  const file = await open(path);
  await file.datasync().finally(() => file.close());
}

/** The image keys or text ids that a member of txt2img.json or img2txts.json gives. */
export function namesAt(path: string, members: JsonMembers, row: number): string[] {
  try {
    const value = members.valueAt(row);
    return Array.isArray(value) ? value.map(String) : [String(value)];
  } catch (cause) {
    throw new BoxwoodError('bad-json', 'broken JSON', { path, key: members.nameAt(row) }, { cause });
  }
}

/** For side files without their LMDB. */
export class SideFileWriter {
  readonly #folder: string;
  readonly #entries = new ByteWriter();

  constructor(folder: string) {
    this.#folder = folder;
  }

  add(id: string, tokenCount: number, images: string | string[]): void {
    appendEntry(this.#entries, { item: 0, recordEnd: 0, tokenCount, id, images });
  }

  /** Call it once. */
  finish(meta: PyDict): void {
    const texts = new (textAddon().TextList)();
    texts.add(this.#entries.take(), 0);
    Array.from(writeSideFiles(this.#folder, texts, meta));
  }
}
