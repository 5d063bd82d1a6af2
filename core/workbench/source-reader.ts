// Turns dropped sources into datasets: a preview at once, and the whole as a job.
import { randomUUID } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { BoxwoodError } from '../base/errors.ts';
import { isFolder, isWithin, keyOfPaths, realPath, removeTree, visibleEntries } from '../base/files.ts';
import type { DatasetDescription } from '../data/datasets/describe.ts';
import type { OperationInput, OperationName, OperationResult } from '../operations/table.ts';
import { DATASET_FILE, PROVENANCE_FILE } from '../storage/layouts.ts';
import type { SourceGroup } from '../tools/browsing/dropped-sources.ts';
import type { SourceChoice, SourceReading } from '../tools/importing/preview.ts';
import type { Catalog } from './catalog.ts';
import type { JobQueue } from './job-queue.ts';
import { isUnread, type CatalogItem } from './model.ts';

interface SourceReaderOptions {
  catalog: Catalog;
  jobs: JobQueue;
  dataFolder: string;
  outputFolder: string;
  ask<Name extends OperationName>(name: Name, input: OperationInput<Name>): Promise<OperationResult<Name>>;
  /** Puts a dataset that is on disk into the catalog. */
  add(path: string): Promise<unknown>;
  onChange(): void;
}

type Preview = { preview: string; reading: SourceReading };

export class SourceReader {
  readonly #options: SourceReaderOptions;
  readonly #previews: string;
  /** The second is for a source that holds the first. */
  readonly #folders: string[];

  constructor(options: SourceReaderOptions) {
    this.#options = options;
    this.#previews = join(options.dataFolder, 'previews');
    this.#folders = [options.outputFolder, options.dataFolder].map((folder) => join(folder, 'datasets'));
    // Another workbench may be showing a preview that the catalog does not name.
    if (!options.catalog.user || options.catalog.otherUsers().length > 0) return;
    const inUse = options.catalog.items().map(({ origin }) => origin?.preview);
    const previews = isFolder(this.#previews) ? visibleEntries(this.#previews) : [];
    for (const path of previews.map((name) => join(this.#previews, name))) if (!inUse.includes(path)) removeTree(path);
  }

  /** The path of the dataset, which may not be there yet. Undefined for annotations that are to open as they are. */
  async open({ sources, needsPhotos }: SourceGroup): Promise<string | undefined> {
    const unread = this.#unreadOf(sources);
    if (unread) return unread.path;
    const { dataset } = await this.#options.ask('lookup dataset of', { sources, folders: this.#folders });
    if (dataset) return this.#reopen(dataset, sources);
    const previewing = this.preview({ sources });
    const preview = await (needsPhotos && !sources.some(isFolder) ? previewing.catch(() => undefined) : previewing);
    if (!preview || (needsPhotos && !preview.reading.hasPhotos)) return undefined;
    return this.#unreadOf(sources)?.path ?? this.#start({ sources }, preview);
  }

  /** Takes the place of the dataset at `path`, unless that has been worked on: then its tags and findings stay. */
  async read(choice: SourceChoice, path?: string): Promise<string> {
    const { catalog, jobs } = this.#options;
    const preview = await this.preview(choice);
    const item = path === undefined ? undefined : catalog.item(path);
    if (!item?.origin) return this.#start(choice, preview);
    for (const job of jobs.active()) if (job.input.out === path) jobs.cancel(job.id);
    if (isUnread(item) || (await this.#isUntouched(item.path))) return this.#start(choice, preview, item);
    catalog.saveItem({ ...item, origin: undefined });
    return this.#start(choice, preview);
  }

  isPreview(path: string): boolean {
    return dirname(resolve(path)) === this.#previews;
  }

  /** Stops the reading of an item that leaves the catalog, which would otherwise come back. */
  forget(item: CatalogItem | undefined): void {
    if (item?.madeBy !== undefined && isUnread(item)) this.#options.jobs.cancel(item.madeBy);
  }

  /** Work is all written to the SQLite file, and boxwood.json only when it is made. A copy can lose those dates. */
  async #isUntouched(path: string): Promise<boolean> {
    const [samples, record] = [DATASET_FILE, PROVENANCE_FILE].map((name) => statSync(join(path, name)).mtimeMs);
    if (samples > record) return false;
    const { tags, fields } = (await this.#options.ask('inspect', { path })) as unknown as DatasetDescription;
    return Object.keys(tags).length === 0 && fields.every(({ origin }) => origin === 'source');
  }

  #unreadOf(sources: string[]): CatalogItem | undefined {
    const wanted = keyOfPaths(sources);
    return this.#options.catalog.items().find((item) => isUnread(item) && keyOfPaths(item.sources) === wanted);
  }

  async #reopen(path: string, sources: string[]): Promise<string> {
    const { catalog, add, ask, onChange } = this.#options;
    await add(path);
    // Looking at a million files takes a while, and the dataset opens meanwhile.
    void ask('lookup sources changed', { path })
      .then((isChanged) => {
        const item = catalog.item(path);
        if (!item) return;
        catalog.saveItem({ ...item, origin: { choice: { sources }, ...item.origin, isChanged } });
        onChange();
      })
      .catch(() => {});
    return path;
  }

  async preview(choice: SourceChoice): Promise<Preview> {
    const preview = join(this.#previews, randomUUID());
    return { preview, reading: await this.#options.ask('lookup source preview', { choice, out: preview }) };
  }

  #start(choice: SourceChoice, preview: Preview, replaced?: CatalogItem): string {
    const { catalog, jobs, onChange } = this.#options;
    const { sources } = choice;
    const path = replaced?.path ?? this.#freePath(sources);
    const force = replaced ? { force: true } : {};
    const { job } = jobs.submit('dataset create', { ...choice, out: path, ...force }, 'reading');
    catalog.saveItem({
      ...{ path, name: basename(path), kind: 'dataset', title: 'Dataset', count: 0, ...replaced },
      sources,
      madeBy: job.id,
      origin: { choice, ...preview },
    });
    onChange();
    return path;
  }

  #freePath(sources: string[]): string {
    const isOutside = (folder: string): boolean => !sources.some((one) => isWithin(realPath(one), realPath(folder)));
    const folder = this.#folders.find(isOutside);
    if (!folder) {
      const hint = 'Drop the folder in it that has the photos.';
      throw new BoxwoodError('usage', "this folder holds Boxwood's own folders", { path: sources[0] }, { hint });
    }
    const name = nameOf(sources);
    for (let copy = 1; ; copy++) {
      const path = join(folder, copy > 1 ? `${name}-${copy}` : name);
      if (!existsSync(path) && !this.#options.catalog.item(path)) return path;
    }
  }
}

/** Several files go by their folder. */
function nameOf(sources: string[]): string {
  const files = sources.filter((source) => !isFolder(source));
  const name = files.length === 1 ? basename(files[0]).replace(/\.\w+(\.gz)?$/, '') : undefined;
  return (name ?? basename(files.length > 1 ? dirname(files[0]) : sources[0])).replace(/^\.+/, '') || 'untitled';
}
