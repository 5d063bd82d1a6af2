// From vectors or an index to their dataset. What Boxwood made from one says so itself. What was attached later is not
// changed: a hidden file beside it lists its datasets.
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Context } from '../../base/context.ts';
import { toBoxwoodError } from '../../base/errors.ts';
import { realPath } from '../../base/files.ts';
import { someOf } from '../../base/wording.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { Links, makeLinks, parseLinks, type Link } from '../../storage/links.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import { hiddenBeside } from '../../storage/staging.ts';
import { attachmentsAt } from './attachments.ts';
import { isDataset } from './dataset-file.ts';
import { withDataset } from './dataset.ts';
import { lineageOf } from './made-from.ts';

const FORMAT_VERSION = 1;

export function readBackLinks(file: string): Link[] {
  const content = readPlainJsonFile(file) as { formatVersion?: unknown; links?: unknown };
  requireKnownVersion(content.formatVersion, FORMAT_VERSION);
  return parseLinks(content.links);
}

export function writeBackLinks(file: string, links: Link[]): void {
  writeFileSync(file, JSON.stringify({ formatVersion: FORMAT_VERSION, links }));
}

/** The file is only a pointer, so a damaged one counts as none. */
function listedDatasets(path: string): string[] {
  const file = hiddenBeside(path, 'datasets');
  if (!existsSync(file)) return [];
  try {
    const stored = readBackLinks(file);
    const links = new Links(dirname(path), stored);
    return stored.map((link) => links.place(link.path)).filter(isDataset);
  } catch (thrown) {
    const error = toBoxwoodError(thrown, { path: file });
    if (error.code === 'newer-format') throw error;
    return [];
  }
}

export function setBackLink(path: string, dataset: string, isAttached: boolean, context: Pick<Context, 'warn'>): void {
  const file = hiddenBeside(path, 'datasets');
  const datasets = listedDatasets(path).filter((other) => realPath(other) !== realPath(dataset));
  if (isAttached) datasets.push(dataset);
  try {
    if (datasets.length === 0) rmSync(file, { force: true });
    else writeBackLinks(file, makeLinks(dirname(path), datasets));
  } catch (error) {
    const { reason } = toBoxwoodError(error);
    if (isAttached) context.warn(`No note can be left beside ${path} (${reason}), so commands on it need --dataset`);
  }
}

/** The dataset that `path`, or what it was made from, belongs to. It may be gone. */
export async function datasetBehind(path: string, context: Pick<Context, 'warn'>): Promise<string | undefined> {
  for (const ancestor of lineageOf(path)) {
    const owners: string[] = [];
    for (const folder of listedDatasets(ancestor.path)) {
      const attached = await withDataset(folder, 'read', (dataset) => attachmentsAt(dataset, ancestor.path));
      if (attached.length > 0) owners.push(folder);
    }
    if (owners.length > 1) {
      context.warn(`${ancestor.path} is attached to ${someOf(owners)}; choose one with --dataset`);
      return undefined;
    }
    const owner = owners.at(0) ?? (ancestor.madeFrom && ancestor.links.place(ancestor.madeFrom.dataset));
    if (owner !== undefined) return owner;
  }
  return undefined;
}
