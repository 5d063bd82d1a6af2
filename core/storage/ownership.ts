// Tells the entries of an output folder from what people have put there.
import { readdirSync, type Dirent } from 'node:fs';
import { join } from 'node:path';
import { isFile, isFolder } from '../base/files.ts';
import { readPlainJsonFile } from '../formats/json/json-file.ts';
import { LAYOUTS, PROVENANCE_FILE, type FolderLayout, type LayoutEntry, type NamePattern } from './layouts.ts';

/** Paths are relative to the folder. */
export interface Ownership {
  /** Files, and folders that hold nothing of anyone else's. The entry that marks the kind comes first. */
  own: string[];
  strangers: string[];
  /** Folders of the layout that hold strangers, outermost first. */
  shared: string[];
}

/** Undefined without a boxwood.json, or with one that is damaged. */
export function recordedKind(folder: string): string | undefined {
  try {
    const { kind } = readPlainJsonFile(join(folder, PROVENANCE_FILE)) as { kind?: unknown };
    return typeof kind === 'string' ? kind : undefined;
  } catch {
    return undefined;
  }
}

export function hasLayout(folder: string, layout: FolderLayout): boolean {
  const kind = isFile(join(folder, PROVENANCE_FILE)) ? recordedKind(folder) : undefined;
  if (kind !== undefined) return kind === layout.kind;
  const { marker } = layout;
  if (marker === undefined || entriesOf(folder, layout).length === 0) return false;
  return typeof marker === 'string'
    ? isFile(join(folder, marker))
    : readdirSync(folder).some((name) => marker.test(name) && isFile(join(folder, name, 'data.mdb')));
}

/** The kind of output that a folder is, whoever wrote it. */
export function layoutOf(folder: string): FolderLayout | undefined {
  return isFolder(folder) ? Object.values(LAYOUTS).find((layout) => hasLayout(folder, layout)) : undefined;
}

export function ownershipOf(folder: string, layout: FolderLayout): Ownership {
  const isOurs = layout.kind !== undefined && isFile(join(folder, PROVENANCE_FILE));
  const additions = isOurs ? [PROVENANCE_FILE, ...(layout.additions ?? [])] : [];
  const found = sortOut(folder, '', [...entriesOf(folder, layout), ...additions]);
  const rank = (path: string): number => Number(!matches(layout.marker ?? PROVENANCE_FILE, path));
  return { ...found, own: found.own.sort((a, b) => rank(a) - rank(b)) };
}

/** Whether a file of this name would be taken for a part of the output in `folder`. */
export function isPartOf(folder: string, layout: FolderLayout, name: string): boolean {
  const entries = [...entriesOf(folder, layout), ...(layout.additions ?? []), PROVENANCE_FILE];
  return entries.some((entry) => isPattern(entry) && matches(entry, name));
}

function entriesOf(folder: string, { entries }: FolderLayout): readonly LayoutEntry[] {
  return typeof entries === 'function' ? entries(folder) : entries;
}

function isPattern(entry: LayoutEntry): entry is NamePattern {
  return typeof entry === 'string' || 'test' in entry;
}

function matches(pattern: NamePattern, name: string): boolean {
  return typeof pattern === 'string' ? pattern === name : pattern.test(name);
}

/** A link counts as a file, so that what it points at is never touched. */
function fits(entry: LayoutEntry, found: Dirent): boolean {
  return isPattern(entry) !== found.isDirectory() && matches(isPattern(entry) ? entry : entry.folder, found.name);
}

function sortOut(root: string, inside: string, entries: readonly LayoutEntry[]): Ownership {
  const result: Ownership = { own: [], strangers: [], shared: [] };
  for (const found of readdirSync(join(root, inside), { withFileTypes: true })) {
    const path = join(inside, found.name);
    const entry = entries.find((candidate) => fits(candidate, found));
    const below = entry === undefined || isPattern(entry) ? undefined : sortOut(root, path, entry.holds);
    if (entry === undefined) result.strangers.push(path);
    else if (!below || below.strangers.length === 0) result.own.push(path);
    else {
      result.own = result.own.concat(below.own);
      result.strangers = result.strangers.concat(below.strangers);
      result.shared = result.shared.concat(path, below.shared);
    }
  }
  return result;
}
