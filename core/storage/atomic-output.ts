// Every output is built under another name, synced and renamed: after a kill there is the old one or the new one.
import { existsSync, mkdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { lastCheckpoint, type Context } from '../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { realPath } from '../base/files.ts';
import { checkReplaceable, type OutputSpec } from './replaceable.ts';
import { Staging } from './staging.ts';

export { checkReplaceable, type OutputSpec };

/** `--out` and `--force`. */
export interface OutputChoice {
  out: string;
  force: boolean;
}

/** Where to build one output. A folder exists and is empty; a file does not exist yet. */
export interface StagedOutput {
  path: string;
  /** For working files, on the same disk as the output. */
  scratch: string;
}

type OutputContext = Pick<Context, 'signal'> & Partial<Pick<Context, 'warn'>>;

export function writeOutput<T>(
  spec: OutputSpec,
  context: OutputContext,
  build: (staged: StagedOutput) => T | Promise<T>,
): Promise<T> {
  return writeOutputs([spec], context, ([staged]) => build(staged));
}

/** Builds an output and the files that describe it, such as its ids, and replaces them together. */
export function writeOutputs<T>(
  specs: readonly OutputSpec[],
  context: OutputContext,
  build: (staged: StagedOutput[]) => T | Promise<T>,
): Promise<T> {
  return stage(specs, context, build, commitTogether);
}

/** Builds outputs that are each right on their own and, only when all are on the disk, renames them in order. */
export function writeSeparateOutputs<T>(
  specs: readonly OutputSpec[],
  context: OutputContext,
  build: (staged: StagedOutput[]) => T | Promise<T>,
): Promise<T> {
  return stage(specs, context, build, (stagings) => stagings.forEach((staging) => staging.commit()));
}

function commitTogether([main, ...companions]: Staging[]): void {
  main.commit(companions.filter((staging) => !staging.changesNothing()));
}

async function stage<T>(
  specs: readonly OutputSpec[],
  context: OutputContext,
  build: (staged: StagedOutput[]) => T | Promise<T>,
  commit: (stagings: Staging[]) => void,
): Promise<T> {
  const stagings: Staging[] = [];
  try {
    for (const spec of specs) {
      // An output that is a link, as to a scratch disk, is rebuilt where it points.
      const staging = new Staging(existsSync(spec.path) ? realPath(spec.path) : resolve(spec.path), spec.folder);
      stagings.push(staging);
      checkReplaceable(spec);
      if (spec.folder) mkdirSync(staging.path);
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
    for (const staging of stagings.toReversed()) staging.release(context);
  }
}

/** People know the output by its own name, not by its staging folder's. */
function namingTheTarget(error: BoxwoodError, target: string): BoxwoodError {
  const { code, reason, place, hint } = error;
  const isStaged = place.path === undefined ? code === 'disk-full' : /\/\.[^/]+\.partial(\/|$)/.test(place.path);
  return isStaged ? new BoxwoodError(code, reason, { ...place, path: target }, { hint, cause: error }) : error;
}
