// What a recipe has built, kept beside it. Without this file a rerun skips nothing, and replaces nothing unasked.
import { createHash } from 'node:crypto';
import { existsSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, relative } from 'node:path';
import * as z from 'zod';
import { silentContext } from '../../base/context.ts';
import { at } from '../../base/errors.ts';
import { isFile, isFolder, isWithin, visibleEntries } from '../../base/files.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { expandGlob } from '../../storage/globs.ts';
import { DATASET_FILE, LAYOUTS } from '../../storage/layouts.ts';
import { LMDB_LOCK_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { clearLeftovers, hiddenBeside } from '../../storage/staging.ts';

const FORMAT_VERSION = 1;

const historySchema = z.object({
  /** Where the recipe was when this was written. */
  folder: z.string().optional(),
  outputs: z.array(
    z.object({
      path: z.string(),
      stepPrint: z.string(),
      outputPrint: z.string(),
      result: z.unknown(),
      /** What the step read or looked for besides its inputs. A step that lacks this list runs again. */
      consulted: z.object({ paths: z.array(z.string()), print: z.string() }).optional(),
      datasets: z.object({ print: z.string(), attached: z.array(z.string()) }).optional(),
    }),
  ),
  /** The datasets, as the last whole run left them. */
  settled: z.array(z.object({ path: z.string(), print: z.string() })).optional(),
  /** A step that has not been seen to end: its outputs, and what was at and in them before. */
  begun: z.object({ stepPrint: z.string(), outputs: z.array(z.string()), present: z.array(z.string()) }).optional(),
});

type Stored = z.infer<typeof historySchema>;
export type BuiltOutput = Stored['outputs'][number];

interface PrintRule {
  /** The datasets whose changes are judged in another way. Absent means all. */
  datasets?: string[];
  /** What lies in an input without being a part of it. */
  except?: string[];
}

export class History {
  readonly #path: string;
  readonly #folder: string;
  readonly #outputs: Map<string, BuiltOutput>;
  readonly #settled: Map<string, string>;
  #begun: Stored['begun'];
  /** Whether an earlier run began the current step, and may have made its output. */
  #wasKilled = false;

  constructor(recipe: string) {
    this.#path = hiddenBeside(recipe, 'state');
    this.#folder = dirname(recipe);
    clearLeftovers(this.#path);
    const stored = readStored(this.#path);
    const { outputs, begun, settled = [] } = moved(stored, stored.folder ?? this.#folder, this.#folder);
    this.#outputs = new Map(outputs.map((output) => [output.path, output]));
    this.#settled = new Map(settled.map(({ path, print }) => [path, print]));
    this.#begun = begun;
  }

  /** The outputs of this step that have not changed since it made them. */
  unchangedOutputs(stepPrint: string): BuiltOutput[] {
    return [...this.#outputs.values()].filter(
      ({ path, outputPrint, consulted, ...built }) =>
        built.stepPrint === stepPrint &&
        this.fingerprint(null, [path]) === outputPrint &&
        consulted?.print === this.#printOfFiles(consulted?.paths ?? []),
    );
  }

  /** Whether the recipe made this, perhaps in a run that was killed before it could say so. */
  owns(path: string): boolean {
    const { outputs = [], present = [] } = this.#begun ?? {};
    const isNew = outputs.some((output) => output === path || output === dirname(path)) && !present.includes(path);
    return isNew || this.#outputs.has(path);
  }

  async begin(stepPrint: string, outputs: string[]): Promise<void> {
    this.#wasKilled = this.#begun?.stepPrint === stepPrint;
    if (this.#wasKilled) return;
    const inside = (path: string): string[] =>
      isFolder(path) ? visibleEntries(path).map((name) => join(path, name)) : [];
    const present = outputs.filter(existsSync).flatMap((output) => [output, ...inside(output)]);
    this.#begun = { stepPrint, outputs, present: present.filter((path) => !this.owns(path)) };
    await this.#save();
  }

  /** The step failed, so whatever appears at its outputs from now on is someone else's. */
  async abandon(): Promise<void> {
    if (this.#wasKilled) return;
    this.#begun = undefined;
    await this.#save();
  }

  async finish(built: Omit<BuiltOutput, 'outputPrint' | 'consulted'>, paths: string[]): Promise<void> {
    const consulted = { paths, print: this.#printOfFiles(paths) };
    this.#outputs.set(built.path, { ...built, outputPrint: this.fingerprint(null, [built.path]), consulted });
    this.#begun = undefined;
    await this.#save();
  }

  settledPrint(dataset: string): string | undefined {
    return this.#settled.get(dataset);
  }

  /** One without a print is no longer settled. */
  async settle(datasets: { path: string; print?: string }[]): Promise<void> {
    const changed = datasets.filter(({ path, print }) => this.#settled.get(path) !== print);
    for (const { path, print } of changed) {
      if (print === undefined) this.#settled.delete(path);
      else this.#settled.set(path, print);
    }
    if (changed.length > 0) await this.#save();
  }

  /**
   * Changes with `options`, and with the name, size or date of any file under `paths`, but not when the recipe's folder
   * moves. Contents are not read. Of a dataset only boxwood.json counts, which is written once.
   */
  fingerprint(options: unknown, paths: string[], rule: PrintRule = {}): string {
    const hash = createHash('sha256').update(JSON.stringify(moved(options, this.#folder, '.')));
    const add = (path: string): void => {
      if (rule.except?.includes(path)) return;
      const stats = statSync(path, { throwIfNoEntry: false });
      const isJudgedApart = isDatasetFile(path) && (rule.datasets?.includes(dirname(path)) ?? true);
      if (isJudgedApart) hash.update(stats && basename(path) === DATASET_FILE ? 'dataset' : '');
      else if (!stats?.isDirectory())
        hash.update(`${movedPath(path, this.#folder, '.')}\0${stats?.size}\0${stats?.mtimeMs}\0`);
      else for (const name of visibleEntries(path)) if (name !== LMDB_LOCK_FILE) add(join(path, name));
    };
    paths.flatMap(expandGlob).forEach(add);
    return hash.digest('hex');
  }

  /** An absent file counts too, since the step would read it if it were there. */
  #printOfFiles(paths: string[]): string {
    const stateOf = (path: string): unknown => {
      if (isDatasetFile(path)) return isFile(path);
      const file = isFile(path) ? statSync(path) : undefined;
      return file ? [file.size, file.mtimeMs] : isFolder(path);
    };
    return this.fingerprint(paths.map(stateOf), []);
  }

  /** A step that has finished is recorded even if the run is being cancelled. */
  #save(): Promise<void> {
    const settled = Array.from(this.#settled, ([path, print]) => ({ path, print }));
    const stored: Stored = { folder: this.#folder, outputs: [...this.#outputs.values()], begun: this.#begun, settled };
    const text = JSON.stringify({ formatVersion: FORMAT_VERSION, ...stored });
    return writeOutput({ path: this.#path, force: true }, silentContext(), ({ path }) => writeFileSync(path, text));
  }
}

function isDatasetFile(path: string): boolean {
  return LAYOUTS.dataset.entries.includes(basename(path));
}

/** One that is absent or damaged counts as empty. */
function readStored(path: string): Stored {
  let stored: { formatVersion?: unknown } | null;
  try {
    stored = readPlainJsonFile(path) as typeof stored;
  } catch {
    return { outputs: [] };
  }
  const version = stored?.formatVersion;
  if (typeof version === 'number') at({ path }, () => requireKnownVersion(version, FORMAT_VERSION));
  return historySchema.safeParse(stored).data ?? { outputs: [] };
}

function movedPath(text: string, from: string, to: string): string {
  return isAbsolute(text) && isWithin(from, text) ? join(to, relative(from, text)) : text;
}

/** A copy of plain data in which every path under `from` lies under `to`. */
function moved<T>(data: T, from: string, to: string): T {
  const move = (_: string, value: unknown): unknown => (typeof value === 'string' ? movedPath(value, from, to) : value);
  return from === to ? data : (JSON.parse(JSON.stringify(data, move)) as T);
}
