// Job results and id lists are too large for the catalog, so they are files beside it.
import { createHash } from 'node:crypto';
import { readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { at, BoxwoodError } from '../base/errors.ts';
import { makeFolders } from '../base/files.ts';
import { formatBytes } from '../base/wording.ts';
import { requireKnownVersion } from '../storage/provenance.ts';

const RESULT_VERSION = 1;
const RESULTS_KEPT = 100;
const LARGEST_RESULT_BYTES = 64 << 20;

export class KeptFiles {
  readonly #results: string;
  readonly #selections: string;

  constructor(dataFolder: string) {
    this.#results = join(dataFolder, 'results');
    this.#selections = join(dataFolder, 'selections');
  }

  saveResult(jobId: number, result: unknown): void {
    const text = JSON.stringify({ formatVersion: RESULT_VERSION, result });
    if (text.length > LARGEST_RESULT_BYTES) throw new RangeError(`it takes ${formatBytes(text.length)}`);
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
      stored = { ...JSON.parse(await readFile(path, 'utf8')) };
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
    if (statSync(path, { throwIfNoEntry: false })?.size !== Buffer.byteLength(text)) writeFileSync(path, text);
    return path;
  }
}
