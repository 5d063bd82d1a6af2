// Every output is built under another name, synced and renamed: after a kill there is the old one or the new one.
import { existsSync, mkdirSync, readdirSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { lastCheckpoint, type Context } from '../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { isFolder, isWithin } from './files.ts';
import { Staging } from './staging.ts';

export interface OutputSpec {
  path: string;
  /** Allows replacing an existing output. */
  force: boolean;
  /** Inputs, which the output must not replace or swallow. */
  sources?: readonly string[];
  /**
   * Makes the output a folder. Even with `force`, an existing folder is replaced only if it holds one of these names:
   * `--out . --force` must not delete someone's work.
   */
  folderMarkers?: readonly string[];
}

/** Where to build one output. A folder exists and is empty; a file does not exist yet. */
export interface StagedOutput {
  path: string;
  /** For working files, on the same disk as the output. */
  scratch: string;
}

export function writeOutput<T>(
  spec: OutputSpec,
  context: Pick<Context, 'signal'>,
  build: (staged: StagedOutput) => T | Promise<T>,
): Promise<T> {
  return writeOutputs([spec], context, ([staged]) => build(staged));
}

/** Builds an output and the files that describe it, such as its ids, and replaces them together. */
export function writeOutputs<T>(
  specs: readonly OutputSpec[],
  context: Pick<Context, 'signal'>,
  build: (staged: StagedOutput[]) => T | Promise<T>,
): Promise<T> {
  return stage(specs, context, build, commitTogether);
}

/** Builds outputs that are each right on their own and, only when all are on the disk, renames them in order. */
export function writeSeparateOutputs<T>(
  specs: readonly OutputSpec[],
  context: Pick<Context, 'signal'>,
  build: (staged: StagedOutput[]) => T | Promise<T>,
): Promise<T> {
  return stage(specs, context, build, (stagings) => stagings.forEach((staging) => staging.commit()));
}

function commitTogether([main, ...companions]: Staging[]): void {
  const changing = companions.filter((staging) => !staging.changesNothing());
  if (changing.length > 0) main.commitWith(changing);
  else main.commit();
}

async function stage<T>(
  specs: readonly OutputSpec[],
  context: Pick<Context, 'signal'>,
  build: (staged: StagedOutput[]) => T | Promise<T>,
  commit: (stagings: Staging[]) => void,
): Promise<T> {
  const stagings: Staging[] = [];
  try {
    for (const spec of specs) {
      // An output that is a link, as to a scratch disk, is rebuilt where it points.
      const staging = new Staging(realPath(spec.path));
      stagings.push(staging);
      checkReplaceable(spec);
      if (spec.folderMarkers) mkdirSync(staging.path);
    }
    const result = await build(stagings);
    for (const staging of stagings) staging.sync();
    await lastCheckpoint(context);
    commit(stagings);
    for (const staging of stagings) staging.syncCommit();
    return result;
  } catch (thrown) {
    throw namingTheTarget(toBoxwoodError(thrown), specs[0].path);
  } finally {
    for (const staging of stagings.toReversed()) staging.release();
  }
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : resolve(path);
}

/** `writeOutput` does this itself. Call it first where long work comes before that. */
export function checkReplaceable({ path, force, sources = [], folderMarkers }: OutputSpec): void {
  if (!existsSync(path)) return;
  const conflict = (reason: string): BoxwoodError =>
    new BoxwoodError('output-conflict', reason, { path }, { hint: 'Choose another output.' });
  if (isFolder(path) !== Boolean(folderMarkers)) {
    throw conflict(
      folderMarkers ? 'this is a file, and the output is a folder' : 'this is a folder, and the output is a file',
    );
  }
  if (folderMarkers && readdirSync(path).length === 0) return;
  const swallowed = sources.find((source) => isWithin(realPath(path), realPath(source)));
  if (swallowed) throw conflict(`replacing this would destroy the input ${swallowed}`);
  if (folderMarkers && !folderMarkers.some((name) => existsSync(join(path, name)))) {
    throw conflict(
      `this folder already exists and holds other files (no ${folderMarkers.join(' or ')}), so it is kept`,
    );
  }
  if (!force) throw new BoxwoodError('output-exists', 'already exists; --force replaces it', { path });
}

/** People know the output by its own name, not by its staging folder's. */
function namingTheTarget(error: BoxwoodError, target: string): BoxwoodError {
  const { code, reason, place, hint } = error;
  const isStaged = place.path === undefined ? code === 'disk-full' : /\/\.[^/]+\.partial(\/|$)/.test(place.path);
  return isStaged ? new BoxwoodError(code, reason, { ...place, path: target }, { hint, cause: error }) : error;
}
