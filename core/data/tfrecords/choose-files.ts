import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import { BoxwoodError } from '../../base/errors.ts';
import { isFolder, requireExisting, visibleEntries } from '../../base/files.ts';
import { counted, someOf } from '../../base/wording.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { isTfRecord } from '../../formats/tfrecord/tfrecord.ts';
import { refuseDangling } from '../../storage/dangling.ts';
import { expandGlob } from '../../storage/globs.ts';
import { familyOf, missingShards } from '../../storage/shard-names.ts';
import { periodFolders } from './periods.ts';

const SNIFFED_BYTES = 2048;
/** Enough for ROOT/YYYY/MM/DD/HH/file. */
export const FOLDER_DEPTH = 5;

export interface FileChoice {
  /** Files, folders and glob patterns. */
  sources?: string[];
  root?: string;
  end?: string;
  hours?: number;
  days?: number;
  missingOk?: number;
  maxFiles?: number;
}

export interface ChosenFiles {
  files: string[];
  /** The periods without data, and the shards that the files' names promise but that are not among them. */
  missing: string[];
  /** For a window: each period's folder under the root, oldest first, with its files. */
  periods?: { folder: string; files: string[] }[];
}

export function chooseFiles(choice: FileChoice): ChosenFiles {
  const { sources = [], root, end, hours, days, maxFiles } = choice;
  const hasWindow = (root ?? end ?? hours ?? days) !== undefined;
  if (hasWindow === sources.length > 0) {
    throw new BoxwoodError('usage', 'Name files or patterns, or else give --root, --end and --hours or --days');
  }
  const { files, missing, periods } = hasWindow ? filesOfWindow(choice) : filesOfPatterns(sources);
  const kept = files.slice(0, maxFiles);
  kept.forEach(refuseDangling);
  return { files: kept, missing: [...missing, ...missingShards(files)], periods };
}

function filesOfPatterns(patterns: string[]): ChosenFiles {
  const files = patterns.flatMap((pattern) => {
    const matches = expandGlob(pattern);
    if (matches.length === 0)
      throw new BoxwoodError('not-found', 'no file has or matches this name', { path: pattern });
    const found = matches.flatMap((match) => (isFolder(match) ? [...dataFilesUnder(match, FOLDER_DEPTH)] : [match]));
    if (found.length === 0)
      throw new BoxwoodError('empty-input', 'there are no TFRecord files in it', { path: pattern });
    return found;
  });
  return { files: [...new Set(files)].sort(), missing: [] };
}

function filesOfWindow({ root, end, hours, days, missingOk = 0 }: FileChoice): ChosenFiles {
  const count = hours ?? days;
  if (root === undefined || end === undefined || count === undefined || (hours && days)) {
    throw new BoxwoodError('usage', 'A window needs --root, --end, and one of --hours and --days');
  }
  requireExisting(root);
  const periods = periodFolders(end, hours ? 'hours' : 'days', count).map((folder) => ({
    folder,
    files: isFolder(join(root, folder)) ? [...dataFilesUnder(join(root, folder), hours ? 1 : 2)] : [],
  }));
  const missing = periods.filter(({ files }) => files.length === 0).map(({ folder }) => folder);
  if (missing.length > missingOk || missing.length === count) {
    const share = `${missing.length} of ${counted(count, hours ? 'hour' : 'day')}`;
    const reason = `no data for ${share}, where --missing-ok allows ${missingOk}: ${someOf(missing, 100)}`;
    throw new BoxwoodError('not-found', reason, { path: root });
  }
  return { files: periods.flatMap(({ files }) => files).sort(), missing, periods };
}

export function startsWithExample(path: string): boolean {
  return existsSync(path) && isTfRecord(readHead(path, SNIFFED_BYTES));
}

/**
 * Markers such as `_SUCCESS` are passed over. A file whose name claims records, or is like those of files with records,
 * is kept, so that its damage shows. So is a dangling link that may have been a folder.
 */
export function* dataFilesUnder(folder: string, depth: number, entriesTried = Infinity): Generator<string> {
  const paths = visibleEntries(folder)
    .slice(0, entriesTried)
    .map((name) => join(folder, name));
  const files = new Set(paths.filter((path) => !isFolder(path)));
  const holdsExamples = (path: string): boolean =>
    /\.(gz|tfrecords?)(-\d+-of-\d+)?$/i.test(path) || (existsSync(path) ? startsWithExample(path) : !extname(path));
  const families = new Set<string>();
  for (const file of files) if (!families.has(familyOf(file)) && holdsExamples(file)) families.add(familyOf(file));
  for (const path of paths) {
    if (files.has(path)) {
      if (families.has(familyOf(path))) yield path;
    } else if (depth > 1) yield* dataFilesUnder(path, depth - 1, entriesTried);
  }
}
