// A dataset is the one input that steps change in place, so its file's date says nothing. A step is judged by what it
// reads of it: which samples its filter keeps, or also their fields and tags.
import { createHash } from 'node:crypto';
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { notingConsulted } from '../../base/consulted.ts';
import { silentContext } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isWithin } from '../../base/files.ts';
import { readAttachments } from '../../data/datasets/attachments.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import { followContainer } from '../../data/datasets/containers.ts';
import { isDataset } from '../../data/datasets/dataset-file.ts';
import { withDataset, type Dataset } from '../../data/datasets/dataset.ts';
import { digestOfCells, digestOfRows } from '../../data/datasets/digests.ts';
import { quoteName } from '../../data/datasets/schema.ts';
import { chosenRows, type SampleChoice } from '../../data/datasets/selection.ts';
import type { RecipeStep } from './recipe.ts';

/** What a step read of its datasets. */
export interface DatasetReading {
  print: string;
  /** The attachments that it opened. */
  attached: string[];
}

export function changesDataset({ operation }: RecipeStep): boolean {
  return operation.datasetUse === 'changes' || operation.inPlace === true;
}

/** The datasets among a step's inputs, and for a step that sets fields, those that its vectors belong to. */
export async function datasetsOf(step: RecipeStep, inputs: string[]): Promise<string[]> {
  const behind: (string | undefined)[] = [];
  if (step.operation.datasetUse === 'changes') {
    for (const path of inputs) behind.push(await datasetBehind(path, silentContext()));
  }
  return [...new Set([...inputs, ...behind])].filter((path) => path !== undefined).filter(isDataset);
}

/** Undefined if it cannot be read. The step then runs, and says why. */
async function read<T>(folder: string, work: (dataset: Dataset) => T): Promise<T | undefined> {
  try {
    return await notingConsulted(undefined, () => withDataset(folder, 'read', work));
  } catch (error) {
    if (error instanceof BoxwoodError) return undefined;
    throw error;
  }
}

/** Of all that a command can change, but for the attachments. */
function marksOf({ db, fields }: Dataset): unknown {
  const measured = fields.filter(({ origin }) => origin !== 'source').map(({ name }) => quoteName(name));
  return [
    fields.map(({ name }) => name),
    digestOfCells(db, 'short_fields', '_row', '_row', ...measured),
    digestOfCells(db, 'tags', 'sample', 'sample', 'tag'),
  ];
}

/** Of everything in the dataset that a step might read. */
export function stateOf(folder: string): Promise<unknown> {
  return read(folder, (dataset) => [
    marksOf(dataset),
    readAttachments(dataset)
      .map(({ link, idsAre, modality }) => [link.relative, idsAre, modality].join())
      .sort(),
  ]);
}

/** The places of its photos, and a print of their sizes and dates. */
export async function photosOf(folder: string): Promise<{ places: string[]; print: string }> {
  const hash = createHash('sha256');
  const add = (path: string): void => {
    const stats = statSync(path, { throwIfNoEntry: false });
    hash.update(`${stats?.size}:${stats?.mtimeMs},`);
  };
  const places = await read(folder, (dataset) => {
    const placed = dataset.containers.map((one) => ({ ...one, path: followContainer(folder, one).path }));
    for (const { kind, path } of placed) if (kind !== 'folder') add(path);
    const folders = new Map(placed.filter(({ kind }) => kind === 'folder').map(({ number, path }) => [number, path]));
    const photos = dataset.db.prepare<[], [number, string]>('SELECT container, name FROM photos').raw();
    for (const [container, name] of folders.size > 0 ? photos.iterate() : []) {
      const path = folders.get(container);
      if (path !== undefined) add(join(path, name));
    }
    return placed.map(({ path }) => path);
  });
  return { places: places ?? [], print: hash.digest('hex') };
}

export async function readingOf({ operation, input }: RecipeStep, folders: string[]): Promise<DatasetReading> {
  const readings: { print: unknown; attached: string[] }[] = [];
  for (const folder of folders) {
    const reading = await read(folder, (dataset) => ({
      print:
        operation.datasetUse === 'choice' ? digestOfRows(chosenRows(dataset, input as SampleChoice)) : marksOf(dataset),
      attached: readAttachments(dataset).map(({ path }) => path),
    }));
    readings.push(reading ?? { print: null, attached: [] });
  }
  const print = createHash('sha256').update(JSON.stringify(readings.map((reading) => reading.print)));
  return { print: print.digest('hex'), attached: readings.flatMap(({ attached }) => attached) };
}

/** Keeps the attachments that the step opened. */
export function asUsed({ print, attached }: DatasetReading, consulted: string[]): DatasetReading {
  return { print, attached: attached.filter((path) => consulted.some((file) => isWithin(path, file))) };
}

export function isSameReading(then: DatasetReading | undefined, now: DatasetReading): boolean {
  return then?.print === now.print && then.attached.every((path) => now.attached.includes(path));
}
