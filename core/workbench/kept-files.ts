// Job results, id lists and uploaded photos are too large for the catalog, so they are files beside it.
import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { extname, join } from 'node:path';
import { silentContext } from '../base/context.ts';
import { at, BoxwoodError } from '../base/errors.ts';
import { makeFolders, visibleEntries } from '../base/files.ts';
import { formatBytes } from '../base/wording.ts';
import { PHOTO_EXTENSIONS } from '../data/images/photo-folder.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { requireKnownVersion } from '../storage/provenance.ts';
import { checkUploadSize } from './folder-entries.ts';

const RESULT_VERSION = 1;
const RESULTS_KEPT = 100;
const LARGEST_RESULT_BYTES = 64 << 20;
const UPLOADS_KEPT = 100;
const UPLOAD_BYTES_KEPT = 256 << 20;

export class KeptFiles {
  readonly #results: string;
  readonly #selections: string;
  readonly #uploads: string;
  /** Without the catalog's file, job ids start again from 1, and would name the results of other jobs. */
  readonly #unsaved: Map<number, string> | undefined;

  constructor(dataFolder: string, hasCatalogFile = true) {
    this.#unsaved = hasCatalogFile ? undefined : new Map();
    this.#results = join(dataFolder, 'results');
    this.#selections = join(dataFolder, 'selections');
    this.#uploads = join(dataFolder, 'uploads');
  }

  saveResult(jobId: number, result: unknown): void {
    const text = JSON.stringify({ formatVersion: RESULT_VERSION, result });
    if (text.length > LARGEST_RESULT_BYTES) throw new RangeError(`it takes ${formatBytes(text.length)}`);
    if (this.#unsaved) return void this.#unsaved.set(jobId, text).delete(jobId - RESULTS_KEPT);
    makeFolders(this.#results);
    writeFileSync(join(this.#results, `${jobId}.json`), text);
    for (const name of readdirSync(this.#results)) {
      if (parseInt(name) <= jobId - RESULTS_KEPT) rmSync(join(this.#results, name), { force: true });
    }
  }

  async result(jobId: number): Promise<unknown> {
    const path = join(this.#results, `${jobId}.json`);
    let stored: { formatVersion?: number; result?: unknown };
    try {
      stored = { ...JSON.parse(this.#unsaved ? (this.#unsaved.get(jobId) ?? '') : await readFile(path, 'utf8')) };
    } catch (cause) {
      throw new BoxwoodError('not-found', 'This result is no longer kept', {}, { cause, hint: 'Run the job again.' });
    }
    // A file without a version is the bare result.
    if (stored.formatVersion === undefined) return stored;
    at({ path }, () => requireKnownVersion(stored.formatVersion, RESULT_VERSION));
    return stored.result;
  }

  /** Writes a selection to a file that a command can take. It is named by its content and never removed, so copied commands go on working. */
  keepSelection(text: string, extension: string): string {
    const path = join(this.#selections, createHash('sha256').update(text).digest('hex').slice(0, 12) + extension);
    makeFolders(this.#selections);
    // Writing it again would change its date, and a recipe would take it for a new input.
    if (statSync(path, { throwIfNoEntry: false })?.size === Buffer.byteLength(text)) return path;
    // Another workbench's job may be reading it.
    const partial = join(this.#selections, `.${randomUUID()}`);
    writeFileSync(partial, text);
    renameSync(partial, path);
    return path;
  }

  /** Keeps a query photo from the user's own machine. It is named by its content; of `name` only a photo's ending is used. */
  async keepUpload(name: string, bytes: Uint8Array): Promise<string> {
    checkUploadSize(name, bytes.length);
    const ending = PHOTO_EXTENSIONS.find((each) => each === extname(name).toLowerCase()) ?? '';
    const path = join(this.#uploads, createHash('sha256').update(bytes).digest('hex').slice(0, 32) + ending);
    makeFolders(this.#uploads);
    await writeOutput({ path, force: true }, silentContext(), (staged) =>
      writeFile(staged.path, bytes, { mode: 0o600 }),
    );
    this.#pruneUploads(path);
    return path;
  }

  #pruneUploads(newest: string): void {
    const older = visibleEntries(this.#uploads)
      .map((name) => join(this.#uploads, name))
      .filter((path) => path !== newest)
      .map((path) => ({ path, stats: statSync(path) }))
      .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);
    let bytes = statSync(newest).size;
    for (const [place, { path, stats }] of older.entries()) {
      bytes += stats.size;
      if (place + 1 >= UPLOADS_KEPT || bytes > UPLOAD_BYTES_KEPT) rmSync(path, { force: true });
    }
  }
}
