import { access } from 'node:fs/promises';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { BoxwoodError, toBoxwoodError, type ErrorData } from '../base/errors.ts';
import { isFile, isFolder, isWithin } from '../base/files.ts';
import { Pace } from '../base/pace.ts';
import { EngineClient } from '../engine/client.js';
import type { EngineCommand } from '../engine/protocol.ts';
import { spawnEngine } from '../engine/spawn.js';
import type { Outcome } from '../operations/perform.ts';
import type { OperationSpec } from '../operations/spec.ts';
import type { OperationInput, OperationName, OperationResult } from '../operations/table.ts';
import type { FoundData } from '../tools/browsing/find-data.ts';
import type { PhotoAddress, PhotoSize } from '../tools/browsing/photo-shape.ts';
import type { ShownPhoto } from '../tools/browsing/shrink-photo.ts';
import { Catalog } from './catalog.ts';
import { JobQueue } from './job-queue.ts';
import { KeptFiles } from './kept-files.ts';
import { isUnread, MESSAGES_KEPT, showProgress, type QueryStatus, type Job, type CatalogItem } from './model.ts';
import { findPhoto } from './photo-access.ts';
import { PHOTO_LOOKUPS, PhotoServer } from './photo-server.ts';
import { SourceReader } from './source-reader.ts';
import { suggestOutputs } from './suggest-output.ts';

export interface WorkbenchEvents {
  catalog: CatalogItem[];
  job: Job;
  query: QueryStatus;
}

export interface WorkbenchOptions {
  engine: EngineCommand;
  /** Holds the catalog and the sample. */
  dataFolder: string;
  /** Where forms suggest putting outputs. */
  outputFolder: string;
  emit<Name extends keyof WorkbenchEvents>(name: Name, payload: WorkbenchEvents[Name]): void;
}

/** These may load a model or run a detector, which would keep every other query waiting. */
const MODEL_QUERIES = ['lookup query vector', 'index search'];

/** The catalog, the jobs and the engines behind one window. Nothing here reads a dataset: engines do. */
export class Workbench {
  readonly catalog: Catalog;
  readonly files: KeptFiles;
  readonly jobs: JobQueue;
  readonly photos: PhotoServer;
  readonly sources: SourceReader;
  readonly #options: WorkbenchOptions;
  /** For undo. */
  readonly #removed = new Map<string, CatalogItem>();
  readonly #queries = new Map<string, AbortController>();
  readonly #engines = new Map<'queries' | 'models', EngineClient>();
  #specs: OperationSpec[] | undefined;

  constructor(options: WorkbenchOptions) {
    this.#options = options;
    this.catalog = new Catalog(options.dataFolder);
    this.files = new KeptFiles(options.dataFolder, this.catalog.user !== undefined);
    this.photos = new PhotoServer(options.engine);
    this.jobs = new JobQueue({
      engine: options.engine,
      catalog: this.catalog,
      files: this.files,
      onChange: (job) => options.emit('job', job),
      adopt: (job, outcome) => this.#adopt(job, outcome),
    });
    this.sources = new SourceReader({
      ...options,
      catalog: this.catalog,
      jobs: this.jobs,
      ask: (name, input) => this.#ask(name, input),
      add: (path) => this.#add(path, false),
      onChange: () => this.#announceItems(),
    });
  }

  /** Answers queries and lookups, and keeps their databases open. After a crash, the next use starts another. */
  get queryEngine(): EngineClient {
    return this.#engineFor('queries');
  }

  async operations(): Promise<OperationSpec[]> {
    return (this.#specs ??= await this.#ask('lookup operations', {}));
  }

  /** Progress and warnings are emitted as they come. The reply repeats the warnings, since it may overtake an event. */
  async query(ticket: string, operation: string, input: unknown): Promise<{ result: unknown; warnings: string[] }> {
    const pace = new Pace();
    let status: QueryStatus = { ticket, warnings: [] };
    const report = (changes: Partial<QueryStatus>): void => {
      status = { ...status, ...changes };
      this.#options.emit('query', status);
    };
    return this.#cancellable(ticket, async (signal) => {
      if (PHOTO_LOOKUPS.some((name) => name === operation))
        throw new BoxwoodError('usage', 'Photos have calls of their own');
      if ((await this.#specOf(operation)).mode === 'job') throw new BoxwoodError('usage', `${operation} runs as a job`);
      const engine = this.#engineFor(MODEL_QUERIES.includes(operation) ? 'models' : 'queries');
      const { result } = await engine.run<Outcome>(operation, input, {
        signal,
        progress: (update) => report({ progress: showProgress(update, pace) }),
        warn(message) {
          const { warnings } = status;
          if (warnings.length < MESSAGES_KEPT && !warnings.includes(message))
            report({ warnings: [...warnings, message] });
        },
      });
      return { result, warnings: status.warnings };
    });
  }

  cancelQuery(ticket: string): void {
    this.#queries.get(ticket)?.abort();
  }

  /** Adds datasets to the catalog. One path that cannot be opened does not stop the others. */
  async open(paths: string[]): Promise<{ opened: string[]; errors: ErrorData[] }> {
    const opened: string[] = [];
    const errors: ErrorData[] = [];
    if (paths.length > 0) this.photos.start();
    const groups = paths.length > 0 ? await this.#ask('lookup sources', { paths }) : [];
    for (const path of paths) {
      const group = groups.find(({ sources }) => sources[0] === path);
      if (!group && groups.some(({ sources }) => sources.includes(path))) continue;
      try {
        const dataset = group && (await this.sources.open(group));
        if (dataset) opened.push(dataset);
        else for (const each of group?.sources ?? [path]) opened.push(...(await this.#add(each, true)));
      } catch (error) {
        errors.push(toBoxwoodError(error).toData());
      }
    }
    return { opened, errors };
  }

  /** Forgets an item. Its files stay. */
  remove(path: string): void {
    const item = this.catalog.item(path);
    if (item) this.#removed.set(path, item);
    this.sources.forget(this.catalog.item(path));
    this.catalog.removeItem(path);
    this.#announceItems();
  }

  /** Brings back items that were removed since the start, as they were. */
  restore(paths: string[]): void {
    for (const path of paths) {
      const item = this.#removed.get(path);
      if (item && !this.catalog.item(path)) this.catalog.saveItem(item);
    }
    this.#announceItems();
  }

  /** Reads an item again. One that cannot be read stays as it is, and its page says why. */
  async refresh(path: string): Promise<void> {
    const found = await this.#ask('lookup data', { path, search: false }).catch(() => []);
    // It may have been removed meanwhile.
    const item = this.catalog.item(path);
    if (item && !isUnread(item)) await this.#keep(found.filter((each) => each.path === path));
  }

  get sampleFolder(): string {
    return join(this.#options.dataFolder, 'sample');
  }

  /** The catalog items that are no longer where they were. */
  async missing(): Promise<string[]> {
    const gone = this.catalog
      .items()
      .filter((item) => !isUnread(item))
      .map(({ path }) =>
        access(path).then(
          () => [],
          () => [path],
        ),
      );
    return (await Promise.all(gone)).flat();
  }

  /** Points an item at its new place, and with it every missing item that moved the same way. Returns its new path. */
  async locate(path: string, chosen: string): Promise<string> {
    const found = await this.#move(path, chosen);
    let [from, to] = [dirname(path), dirname(found)];
    while (basename(from) === basename(to) && from !== dirname(from)) [from, to] = [dirname(from), dirname(to)];
    for (const other of (await this.missing()).filter((each) => isWithin(from, each))) {
      // One that is not there stays missing, and says so itself.
      await this.#move(other, join(to, relative(from, other))).catch(() => {});
    }
    this.#announceItems();
    return found;
  }

  attachPhotos(path: string, folder: string): void {
    const item = this.#item(path);
    if (!isFolder(folder)) throw new BoxwoodError('not-found', 'no such folder of photos', { path: folder });
    this.catalog.saveItem({ ...item, attachedPhotos: resolve(folder) });
    this.#announceItems();
  }

  async samplePhoto(ticket: string, address: PhotoAddress): Promise<ShownPhoto> {
    const { path } = address;
    if (this.catalog.item(path)?.kind !== 'dataset' && !this.sources.isPreview(path))
      throw new BoxwoodError('permission-denied', 'this dataset is not in the catalog', { path });
    return this.#cancellable(ticket, (signal) => this.photos.make('lookup sample photo', address, signal));
  }

  async photoFile(ticket: string, address: string, size: PhotoSize): Promise<ShownPhoto> {
    const input = { ...findPhoto(this.catalog.items(), address), size };
    return this.#cancellable(ticket, (signal) => this.photos.make('lookup photo file', input, signal));
  }

  async suggestOutputs(operation: string, input: Record<string, unknown>): Promise<Record<string, string>> {
    return suggestOutputs(
      await this.#specOf(operation),
      input,
      this.#options.outputFolder,
      (path) => this.catalog.item(path)?.kind,
    );
  }

  /** Writes the sample's sources if they are not there, and runs its recipe. Returns the last job that ran. */
  async openSample(): Promise<Job> {
    const out = this.sampleFolder;
    const recipe = join(out, 'recipe.json');
    if (!isFile(recipe)) {
      const job = await this.jobs.submit('sample', { out, force: true }).finished;
      if (job.status !== 'done') return job;
    }
    return this.jobs.submit('run', { recipe }).finished;
  }

  close(): void {
    this.jobs.close();
    this.photos.close();
    for (const engine of this.#engines.values()) engine.close();
    this.catalog.close();
  }

  #cancellable<Value>(ticket: string, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const cancellation = new AbortController();
    this.#queries.set(ticket, cancellation);
    return work(cancellation.signal).finally(() => this.#queries.delete(ticket));
  }

  #engineFor(purpose: 'queries' | 'models'): EngineClient {
    let engine = this.#engines.get(purpose);
    if (!engine?.isOpen) engine = new EngineClient(spawnEngine(this.#options.engine), { isShared: true });
    this.#engines.set(purpose, engine);
    return engine;
  }

  async #move(path: string, chosen: string): Promise<string> {
    const item = this.#item(path);
    const datasets = await this.#ask('lookup data', { path: resolve(chosen), search: true });
    const alike = datasets.filter(({ kind, variant }) => kind === item.kind && variant === item.variant);
    const found = alike.length === 1 ? alike[0] : alike.find(({ name }) => name === item.name);
    if (!found) {
      const reason = `this is not, and does not hold, ${item.name} (${item.variant ?? item.title})`;
      throw new BoxwoodError('not-found', reason, { path: chosen });
    }
    this.catalog.moveItem(path, { ...item, ...found, sources: item.sources });
    return found.path;
  }

  #item(path: string): CatalogItem {
    const item = this.catalog.item(path);
    if (!item) throw new BoxwoodError('not-found', 'this is not in the catalog', { path });
    return item;
  }

  async #adopt(job: Job, { outputs }: Outcome): Promise<string[]> {
    const made: string[] = [];
    // The loader's Python would pass for a file of captions.
    for (const output of new Set(job.operation === 'loader' ? [] : outputs)) {
      try {
        made.push(...(await this.#add(output, false, job.id)));
      } catch (thrown) {
        // Some outputs, such as a list of ids, are no dataset.
        const { code, message } = toBoxwoodError(thrown);
        if (code !== 'unknown-format') job.warnings.push(`Not added to the catalog: ${message}`);
      }
    }
    return made;
  }

  async #add(path: string, search: boolean, madeBy?: number): Promise<string[]> {
    return this.#keep(await this.#ask('lookup data', { path, search }), madeBy);
  }

  async #keep(datasets: FoundData[], madeBy?: number): Promise<string[]> {
    for (const dataset of datasets) {
      const known = this.catalog.item(dataset.path);
      const origin = known?.origin && { ...known.origin, preview: undefined };
      this.catalog.saveItem({ ...known, ...dataset, origin, madeBy: madeBy ?? known?.madeBy });
      // One that is gone is reported by the dataset's health.
      const unseen = dataset.attachments?.filter((attached) => !known?.attachments?.includes(attached));
      for (const attached of unseen ?? []) await this.#add(attached, false).catch(() => []);
    }
    this.#announceItems();
    return datasets.map((dataset) => dataset.path);
  }

  #announceItems(): void {
    this.#options.emit('catalog', this.catalog.items());
  }

  async #specOf(operation: string): Promise<OperationSpec> {
    const spec = (await this.operations()).find(({ name }) => name === operation);
    if (!spec) throw new BoxwoodError('usage', `There is no operation ${JSON.stringify(operation)}`);
    return spec;
  }

  async #ask<Name extends OperationName>(name: Name, input: OperationInput<Name>): Promise<OperationResult<Name>> {
    return (await this.queryEngine.run<Outcome>(name, input)).result as OperationResult<Name>;
  }
}
