// `OUT.blocks`: what the ranks of a block-wise build share, and what a killed build starts again from.
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder, makeFolders, visibleEntries } from '../../base/files.ts';
import type { BackendIndex } from '../../compute/faiss/backend.ts';
import type { CallOptions } from '../../compute/vectors/hits.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { mapFile } from '../../storage/map-file.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { removeIfEmpty, removeOwnEntries } from '../../storage/remove-own.ts';
import { clearLeftovers, clearLeftoversIn } from '../../storage/staging.ts';
import { checksumOf, requireChecksum, type Checksum } from '../index-files/checksum.ts';
import type { Trained } from './build-steps.ts';
import { BLOCK_NAME, CODES_FOLDER } from './code-blocks.ts';

const FORMAT_VERSION = 1;
const TRAINED_FOLDER = 'trained';
const PLAN_FILE = 'plan.json';
const EMPTY_FILE = 'empty.faissindex';
const LABELS_FILE = 'labels.bin';
const QUERIES_FILE = 'queries.bin';

export interface Plan extends Omit<Trained, 'labels' | 'heldOut'> {
  formatVersion: number;
  /** A hash of the sources and the options. */
  key: string;
  count: number;
  heldOutRows: number[];
  /** Of each other file. */
  checksums: Record<string, Checksum>;
}

export class WorkFolder {
  readonly path: string;
  /** Holds the trained, empty index and the ids. It appears whole or not at all. */
  readonly trained: string;
  readonly emptyIndex: string;
  readonly #codes: string;

  constructor(out: string) {
    this.path = `${out}.blocks`;
    this.trained = join(this.path, TRAINED_FOLDER);
    this.emptyIndex = join(this.trained, EMPTY_FILE);
    this.#codes = join(this.path, CODES_FOLDER);
  }

  /** Undefined until training has ended, and if what it left is damaged. */
  readPlan(): Plan | undefined {
    const path = join(this.trained, PLAN_FILE);
    let plan: Plan;
    try {
      plan = readPlainJsonFile(path) as Plan;
      at({ path }, () => requireKnownVersion(plan.formatVersion, FORMAT_VERSION));
      for (const [name, checksum] of Object.entries(plan.checksums))
        requireChecksum(join(this.trained, name), checksum);
    } catch (error) {
      if ((error as BoxwoodError).code === 'newer-format') throw error;
      return undefined;
    }
    return plan;
  }

  /** `train` is given a folder for the table of ids. */
  async writePlan(
    key: string,
    index: BackendIndex,
    work: CallOptions,
    train: (folder: string) => Promise<Trained>,
  ): Promise<Plan> {
    const plan = await writeOutput(
      { path: this.trained, force: true, folder: LAYOUTS.trainedIndex },
      work,
      async ({ path: folder }) => {
        const { labels, heldOut, ...facts } = await train(folder);
        await index.write(join(folder, EMPTY_FILE), work);
        writeFileSync(join(folder, LABELS_FILE), labels);
        writeFileSync(join(folder, QUERIES_FILE), heldOut.values);
        const checksums = Object.fromEntries(readdirSync(folder).map((name) => [name, checksumOf(join(folder, name))]));
        const made: Plan = {
          formatVersion: FORMAT_VERSION,
          key,
          count: labels.length,
          ...facts,
          heldOutRows: heldOut.rows,
          checksums,
        };
        writeFileSync(join(folder, PLAN_FILE), JSON.stringify(made));
        return made;
      },
    );
    makeFolders(this.#codes);
    return plan;
  }

  readTrained(plan: Plan): Trained {
    const labels = new BigInt64Array(mapFile(join(this.trained, LABELS_FILE)));
    const values = new Float32Array(mapFile(join(this.trained, QUERIES_FILE)));
    return { ...plan, labels, heldOut: { values, rows: plan.heldOutRows } };
  }

  /** Names the sources, the options and the trained index. */
  stampOf({ key, checksums }: Plan): string {
    return `${key} ${checksums[EMPTY_FILE].crc}`;
  }

  /** A folder of this name that holds files, but none of our training, is the user's and must not be touched. */
  requireOurs(): void {
    if (this.#hasTraining() || !existsSync(this.path)) return;
    const parts = [this.trained, this.#codes].filter(isFolder);
    const entries = [this.path, ...parts].flatMap((folder) => visibleEntries(folder).map((name) => join(folder, name)));
    if (entries.every((entry) => parts.includes(entry))) return;
    const reason = 'the build would keep its blocks here, but the folder holds other files';
    throw new BoxwoodError('output-conflict', reason, { path: this.path }, { hint: 'Choose another output.' });
  }

  /** Only what a build wrote. */
  remove(): void {
    clearLeftovers(this.trained);
    if (isFolder(this.#codes)) clearLeftoversIn(this.#codes);
    // Retro names its own blocks in the same way.
    if (this.#hasTraining()) {
      removeOwnEntries(this.#codes, { title: 'blocks of codes', entries: [BLOCK_NAME] }, dirname(this.path));
      removeOwnEntries(this.trained, { ...LAYOUTS.trainedIndex, marker: PLAN_FILE }, dirname(this.path));
    }
    [this.#codes, this.trained, this.path].forEach(removeIfEmpty);
  }

  /** Even damaged, or half removed. */
  #hasTraining(): boolean {
    if ([EMPTY_FILE, LABELS_FILE, QUERIES_FILE].every((name) => isFile(join(this.trained, name)))) return true;
    try {
      return Boolean((readPlainJsonFile(join(this.trained, PLAN_FILE)) as Plan).checksums[EMPTY_FILE]);
    } catch {
      return false;
    }
  }
}
