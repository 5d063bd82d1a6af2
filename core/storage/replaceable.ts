// Decides whether an output may replace what is already at its path.
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { notingConsulted } from '../base/consulted.ts';
import { BoxwoodError } from '../base/errors.ts';
import { isFolder, isWithin, realPath } from '../base/files.ts';
import { PROVENANCE_FILE, type FolderLayout } from './layouts.ts';
import { hasLayout, isPartOf, layoutOf, ownershipOf, recordedKind } from './ownership.ts';

export interface OutputSpec {
  path: string;
  /** Allows replacing an existing output. */
  force: boolean;
  /** Inputs, which the output must not replace or swallow. Give them for every output that a user names. */
  sources?: readonly string[];
  /** Makes the output a folder. Of an existing folder, only the entries of this layout are ever replaced. */
  folder?: FolderLayout;
}

/** `writeOutput` does this itself. Call it first where long work comes before that. */
export function checkReplaceable(spec: OutputSpec): void {
  // Files that are checked here are no inputs, so a recipe must not note them.
  notingConsulted(undefined, () => refuseConflicts(spec));
}

function refuseConflicts({ path, force, sources, folder }: OutputSpec): void {
  const exists = existsSync(path);
  if (exists && isFolder(path) !== Boolean(folder)) {
    const reason = folder ? 'this is a file, and the output is a folder' : 'this is a folder, and the output is a file';
    throw outputConflict(reason, path);
  }
  if (folder && (!exists || readdirSync(path).length === 0)) return;
  const target = realPath(path);
  const reason = folder ? folderConflict(target, folder, sources ?? []) : sources && fileConflict(target, sources);
  if (reason) throw outputConflict(reason, path);
  if (exists && !force) throw new BoxwoodError('output-exists', 'already exists; --force replaces it', { path });
}

export function outputConflict(reason: string, path: string): BoxwoodError {
  return new BoxwoodError('output-conflict', reason, { path }, { hint: 'Choose another output.' });
}

function destroys(source: string): string {
  return `replacing this would destroy the input ${source}`;
}

function folderConflict(target: string, layout: FolderLayout, sources: readonly string[]): string | undefined {
  const { own, strangers } = ownershipOf(target, layout);
  const isKnown = hasLayout(target, layout);
  const swallowed = sources.find((source) => {
    const real = realPath(source);
    if (!isWithin(target, real)) return false;
    return real === target || (isKnown && own.some((entry) => isWithin(join(target, entry), real)));
  });
  if (swallowed) return destroys(swallowed);
  if (!isKnown) {
    const other = layoutOf(target)?.title ?? recordedKind(target);
    return other
      ? `this folder is ${other}, not ${layout.title}, so it is kept`
      : `this folder already exists and holds other files, not ${layout.title}, so it is kept`;
  }
  const taken = strangers.find((name) => name === PROVENANCE_FILE || layout.additions?.includes(name));
  return taken && `it holds ${taken}, which Boxwood did not write, and ${layout.title} needs that name`;
}

function fileConflict(target: string, sources: readonly string[]): string | undefined {
  const swallowed = existsSync(target) ? sources.find((source) => isInput(target, realPath(source))) : undefined;
  if (swallowed) return destroys(swallowed);
  const layout = layoutOf(dirname(target));
  if (!layout || !isPartOf(dirname(target), layout, basename(target))) return undefined;
  return `this name belongs to ${layout.title}, which the output would spoil`;
}

/** Any file of a plain folder may be an input. Of a DB, an index or a store, only its own files are. */
function isInput(file: string, source: string): boolean {
  const layout = layoutOf(source);
  if (!layout) return isWithin(source, file);
  return ownershipOf(source, layout).own.some((entry) => isWithin(realPath(join(source, entry)), file));
}
