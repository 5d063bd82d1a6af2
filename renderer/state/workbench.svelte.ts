import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
import type { OperationSpec } from '../../core/operations/spec.ts';
import { isActive, type Job, type CatalogItem } from '../../core/workbench/model.ts';
import { ownerOf } from '../../core/workbench/owners.ts';
import { bridge, call } from './bridge.ts';
import { keepLayout, layout } from './layout.svelte.ts';
import { navigation, type IdFilter, type Visit } from './navigation.svelte.ts';
import { queryNotes } from './query-notes.svelte.ts';
import { scopeAt, type DatasetScope } from './scope.svelte.ts';
import { loadSettings, setting } from './settings.ts';

const ANNOUNCED_FOR_MS = 5000;

/** The page's copy of what the main process knows, and the actions that change it. */
class WorkbenchState {
  ready = $state(false);
  operations = $state.raw<OperationSpec[]>([]);
  items = $state.raw<CatalogItem[]>([]);
  /** Oldest first. */
  jobs = $state.raw<Job[]>([]);
  /** Problems that belong to no view, such as a dropped file that cannot be read. */
  problems = $state.raw<ErrorData[]>([]);
  /** Catalog items that are no longer where they were. */
  missing = $state.raw<string[]>([]);
  /** The latest request to open paths, while it lasts, and the page from which it was made. */
  #openRequest = $state.raw<{ from: Visit }>();
  preparingSample = $state(false);
  announcement = $state<string>();

  /** The item whose page is in sight. */
  readonly shown = $derived(navigation.route.view === 'dataset' ? this.item(navigation.route.path) : undefined);
  readonly opening = $derived(this.#openRequest?.from === navigation.visit);
  readonly hasHistory = $derived(this.jobs.some(({ status, hidden }) => status === 'done' && !hidden));

  async start(): Promise<void> {
    bridge.on('catalog', (items) => {
      this.items = items;
      void this.findMissing();
    });
    bridge.on('job', (job) => {
      const index = this.jobs.findIndex(({ id }) => id === job.id);
      // A job may have changed any dataset's fields or tags.
      if (job.status === 'done') for (const { path } of this.itemsOf('dataset')) scopeAt(path).revision++;
      this.jobs = index < 0 ? [...this.jobs, job] : this.jobs.with(index, job);
    });
    bridge.on('query', (status) => queryNotes.update(status));
    bridge.on('open', (paths) => void this.open(paths));
    const { operations, items, jobs, notice, settings, paths } = await call('start', {});
    loadSettings(settings);
    keepLayout();
    navigation.recent = setting<string[]>('recent') ?? [];
    Object.assign(this, { operations: operations.filter(({ mode }) => mode !== 'lookup'), items, jobs });
    if (notice) this.problems = [{ code: 'corrupt', message: notice, reason: notice, place: {} }];
    layout.jobs ||= jobs.at(-1)?.status === 'interrupted' && !jobs.at(-1)?.hidden;
    void this.findMissing();
    const lastShown = this.item(setting<string>('page') ?? '');
    if (paths.length === 0 && lastShown) navigation.openDataset(lastShown.path);
    await this.open(paths);
    this.ready = true;
  }

  item(path: string): CatalogItem | undefined {
    return this.items.find((item) => item.path === path);
  }

  itemsOf(...kinds: string[]): CatalogItem[] {
    return this.items.filter(({ kind }) => kinds.includes(kind));
  }

  /** The dataset that an item is, or belongs to. */
  ownerOf(item: CatalogItem): CatalogItem | undefined {
    return ownerOf(item, this.items);
  }

  /** Undefined for a loose file. */
  scopeOf(item: CatalogItem): DatasetScope | undefined {
    const owner = this.ownerOf(item);
    return owner && scopeAt(owner.path);
  }

  job(id: number | undefined): Job | undefined {
    return this.jobs.find((job) => job.id === id);
  }

  ended(id: number): Promise<Job> {
    return new Promise((resolve) => {
      const stop = $effect.root(() => {
        $effect(() => {
          const job = this.job(id);
          if (!job || isActive(job)) return;
          resolve(job);
          queueMicrotask(stop);
        });
      });
    });
  }

  spec(operation: string): OperationSpec | undefined {
    return this.operations.find(({ name }) => name === operation);
  }

  report(thrown: unknown): void {
    this.problems = [toBoxwoodError(thrown).toData()];
  }

  /** Says briefly that something is done, where nothing on the page shows it. */
  announce(message: string): void {
    this.announcement = message;
    setTimeout(() => this.announcement === message && (this.announcement = undefined), ANNOUNCED_FOR_MS);
  }

  async open(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const request = (this.#openRequest = { from: navigation.visit });
    try {
      const { opened, errors } = await call('catalog.open', { paths });
      this.problems = errors;
      if (opened.length > 0 && this.#openRequest === request) this.#arrive(opened[0], request.from);
    } finally {
      if (this.#openRequest === request) this.#openRequest = undefined;
    }
  }

  /** Shows a catalog item, even one that has gone, since its page offers to locate it. Opens any other path. */
  async reopen(path: string): Promise<void> {
    if (this.item(path)) navigation.openDataset(path);
    else await this.open([path]);
  }

  /** For a dataset that may not be in the catalog yet, such as one that a check found in a folder. */
  async showRecords(path: string, only: IdFilter): Promise<void> {
    if (!this.item(path)) this.problems = (await call('catalog.open', { paths: [path] })).errors;
    if (this.item(path)) navigation.openRecords(path, only);
  }

  async findMissing(): Promise<void> {
    this.missing = await call('catalog.missing', {});
  }

  async locate({ path, name }: CatalogItem, pick: 'file' | 'folder'): Promise<void> {
    const [chosen] = await call('desktop.pick', { pick, title: `Where is ${name} now?` });
    const found = chosen && (await call('catalog.locate', { path, chosen }).catch((error) => this.report(error)));
    if (!found) return;
    this.problems = [];
    navigation.keepRecent(navigation.recent.filter((recent) => recent !== path));
    navigation.openDataset(found, undefined, setting(`view:${path}`));
  }

  async pickAndOpen(pick: 'file' | 'folder'): Promise<void> {
    await this.open(await call('desktop.pick', { pick, title: `Open a ${pick}`, many: true }));
  }

  async attachPhotos(path: string): Promise<void> {
    const [folder] = await call('desktop.pick', { pick: 'folder', title: 'Choose the folder of photos' });
    if (folder) await call('catalog.attachPhotos', { path, folder });
  }

  async remove(path: string): Promise<void> {
    navigation.go({ view: 'home' });
    await call('catalog.remove', { path });
    this.announce('Removed from the catalog. Its files are untouched.');
  }

  async openSample(): Promise<void> {
    const from = navigation.visit;
    this.preparingSample = true;
    const job = await call('jobs.sample', {}).finally(() => (this.preparingSample = false));
    const images = job.made.find((path) => this.item(path)?.kind === 'image-db');
    if (images) this.#arrive(images, from);
    else layout.jobs = true;
  }

  /** Shows a dataset that took a while to come, unless the user has gone to another page meanwhile. */
  #arrive(path: string, from: Visit): void {
    if (navigation.visit === from) navigation.openDataset(path);
    else this.announce(`${this.item(path)?.name ?? path} is in the catalog`);
  }
}

export const workbench = new WorkbenchState();
