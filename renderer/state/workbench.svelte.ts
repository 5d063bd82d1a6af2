import { untrack } from 'svelte';
import { toBoxwoodError, type ErrorData } from '../../core/base/errors.ts';
import type { DatasetDescription } from '../../core/data/datasets/describe.ts';
import type { Description } from '../../core/data/kind.ts';
import type { OperationSpec } from '../../core/operations/spec.ts';
import { listingOf, type NamedItem, type Row } from '../../core/workbench/listing.ts';
import { isActive, type Job, type CatalogItem } from '../../core/workbench/model.ts';
import { ownerOf } from '../../core/workbench/owners.ts';
import { bridge, call } from './bridge.ts';
import { followBrowserHistory } from './browser-history.ts';
import { keepLayout, layout } from './layout.svelte.ts';
import { link } from './link.svelte.ts';
import { navigation, type IdFilter, type Visit } from './navigation.svelte.ts';
import { picking } from './picking.svelte.ts';
import { queryNotes } from './query-notes.svelte.ts';
import { scopeAt, type DatasetScope } from './scope.svelte.ts';
import { flushSettings, loadSettings, saveSetting, setting, settingsUnder } from './settings.ts';
import { untilSettled } from './settled.ts';
import { isBrowser, isRemote, pickPaths, type FileAction } from './system.ts';
import { changes, type Change } from './undo.svelte.ts';

const ANNOUNCED_FOR_MS = 5000;

/** The page's copy of what the main process knows, and the actions that change it. */
class WorkbenchState {
  ready = $state(false);
  operations = $state.raw<OperationSpec[]>([]);
  #stored = $state.raw<CatalogItem[]>([]);
  /** By path. They are settings, so that they outlast an item's removal. */
  #names = $state.raw<Record<string, string | undefined>>({});
  #sampleFolder = $state('');
  /** With the names that the user gave them. */
  readonly items: NamedItem[] = $derived(
    this.#stored.map((item) => {
      const name = this.givenName(item.path);
      return name ? { ...item, name, isRenamed: true } : item;
    }),
  );
  /** Oldest first. */
  jobs = $state.raw<Job[]>([]);
  /** Problems that belong to no view, such as a dropped file that cannot be read. */
  problems = $state.raw<ErrorData[]>([]);
  /** Catalog items that are no longer where they were. */
  missing = $state.raw<string[]>([]);
  /** Those on a server that are single files, and so can be downloaded. */
  files = $state.raw<string[]>([]);
  /** The latest request to open paths, while it lasts, and the page from which it was made. */
  #openRequest = $state.raw<{ from: Visit }>();
  preparingSample = $state(false);
  announcement = $state.raw<{ message: string; change?: Change }>();

  /** The item whose page is in sight. */
  readonly shown = $derived(navigation.route.view === 'dataset' ? this.item(navigation.route.path) : undefined);
  /** Progress changes `jobs` many times a second, and the listing needs only those that made something. */
  readonly #makers = $derived(this.jobs.filter(({ made }) => made.length > 0).length);
  readonly listing = $derived.by(() => {
    void this.#makers;
    return listingOf(
      this.items,
      untrack(() => this.jobs),
      this.#sampleFolder,
    );
  });
  readonly #rows = $derived(
    Object.values(this.listing)
      .flat()
      .flatMap((row: Row) => [row, ...row.under]),
  );
  /** Attachments that no longer fit their datasets. */
  readonly stale = $derived(this.items.flatMap(({ stale = [] }) => stale));
  readonly opening = $derived(this.#openRequest?.from === navigation.visit);
  readonly hasHistory = $derived(this.jobs.some(({ status, hidden }) => status === 'done' && !hidden));

  async start(): Promise<void> {
    bridge.on('catalog', (items) => {
      this.#stored = items;
      void this.findMissing();
    });
    bridge.on('job', (job) => {
      const index = this.jobs.findIndex(({ id }) => id === job.id);
      if (job.status === 'done') this.#rereadDatasets();
      this.jobs = index < 0 ? [...this.jobs, job] : this.jobs.with(index, job);
    });
    bridge.on('query', (status) => queryNotes.update(status));
    bridge.on('open', (paths) => void this.open(paths));
    void link.watch(() => void this.#catchUp());
    const { operations, items, jobs, notice, settings, sampleFolder, paths, host } = await call('start', {});
    link.serverName = host;
    this.#load(settings);
    keepLayout();
    [this.#stored, this.#sampleFolder] = [items, sampleFolder];
    Object.assign(this, { operations: operations.filter(({ mode }) => mode !== 'lookup'), jobs });
    if (notice) this.problems = [{ code: 'corrupt', message: notice, reason: notice, place: {} }];
    layout.jobs ||= jobs.at(-1)?.status === 'interrupted' && !jobs.at(-1)?.hidden;
    void this.findMissing();
    if (!(isBrowser && followBrowserHistory())) await this.#showFirst(paths);
    this.ready = true;
    void this.#refreshOld();
  }

  async #showFirst(paths: string[]): Promise<void> {
    if (paths.length === 0) {
      const lastShown = this.item(setting<string>('page') ?? '');
      return lastShown && navigation.openDataset(lastShown.path);
    }
    // Looking through a known source again would keep the first photos waiting, so that comes after them.
    const isNamed = ({ path, origin }: CatalogItem): boolean =>
      [[path], origin?.choice.sources].some((named) => named?.join('\0') === paths.join('\0'));
    const known = isRemote ? this.items.findLast(isNamed) : undefined;
    if (!known) return this.open(paths);
    navigation.openDataset(known.path);
    void untilSettled().then(async () => (this.problems = (await call('catalog.open', { paths })).errors));
  }

  /** After a break in the link, during which events were missed. */
  async #catchUp(): Promise<void> {
    const { items, jobs } = await call('start', {});
    const hasFinished = jobs.some(({ id, status }) => status === 'done' && this.job(id)?.status !== 'done');
    [this.#stored, this.jobs] = [items, jobs];
    if (hasFinished) this.#rereadDatasets();
    await this.findMissing();
  }

  /** A job may have changed any dataset's fields or tags. */
  #rereadDatasets(): void {
    for (const { path } of this.itemsOf('dataset')) scopeAt(path).revision++;
  }

  #load(settings: Record<string, unknown>): void {
    loadSettings(settings);
    this.#names = settingsUnder('name:');
    navigation.recent = setting<string[]>('recent') ?? [];
  }

  /** The first release did not note what an item belongs to. One at a time, so that the page's own queries get their turn. */
  async #refreshOld(): Promise<void> {
    const old = this.itemsOf('image-db', 'text-db', 'vectors', 'index', 'map', 'plan').filter(({ uses }) => !uses);
    for (const { path } of old) await bridge.call('catalog.refresh', { path });
  }

  /** Brings the catalog up to date with what a page has just read, which another program may have changed. */
  notice(
    item: CatalogItem,
    { count, attachments }: Description & Partial<Pick<DatasetDescription, 'attachments'>>,
  ): void {
    const paths = (all = attachments ?? []): string[] => all.map(({ path }) => path);
    const now = [count, paths(), paths(attachments?.filter(({ stale }) => stale))];
    const known = [item.count, item.attachments ?? [], item.stale ?? []];
    if (JSON.stringify(now) !== JSON.stringify(known)) void call('catalog.refresh', { path: item.path });
  }

  givenName(path: string): string | undefined {
    return this.#names[path] ?? undefined;
  }

  giveName(path: string, name: string | undefined): void {
    this.#names = { ...this.#names, [path]: name };
    saveSetting(`name:${path}`, name);
  }

  /** Its line in the catalog. A source that a dataset stands for has none. */
  row(path: string): Row | undefined {
    return this.#rows.find(({ item }) => item.path === path);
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

  /** Says briefly that something is done, where nothing on the page shows it. `offersUndo` is for the last change. */
  announce(message: string, { offersUndo = false } = {}): void {
    const own = (this.announcement = { message, change: offersUndo ? changes.toUndo : undefined });
    setTimeout(
      () => this.announcement === own && (this.announcement = undefined),
      ANNOUNCED_FOR_MS * (offersUndo ? 2 : 1),
    );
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
    const paths = this.items.map(({ path }) => path);
    const [missing, kinds] = await Promise.all([
      call('catalog.missing', {}),
      isRemote ? call('files.kinds', { paths }) : [],
    ]);
    [this.missing, this.files] = [missing, paths.filter((_, index) => kinds[index] === 'file')];
  }

  async perform({ run }: FileAction): Promise<void> {
    const outcome = await run();
    if (outcome) this.announce(outcome);
  }

  async locate({ path, name }: CatalogItem, pick: 'file' | 'folder'): Promise<void> {
    const [chosen] = await pickPaths({ pick, title: `Where is ${name} now?` });
    flushSettings();
    const found = chosen && (await call('catalog.locate', { path, chosen }).catch((error) => this.report(error)));
    if (!found) return;
    this.problems = [];
    this.#load(await call('settings.list', {}));
    navigation.openDataset(found);
  }

  async pickAndOpen(pick: 'file' | 'folder'): Promise<void> {
    await this.open(await pickPaths({ pick, title: `Open a ${pick}`, many: true }));
  }

  /** A server takes no drop, so there the one button must open files too. Not every system's dialog can offer both. */
  async pickAnyAndOpen(): Promise<void> {
    if (!isRemote) return this.pickAndOpen('folder');
    await this.open(await picking.ask({ pick: 'either', title: 'Open a folder or file', many: true }));
  }

  async attachPhotos(path: string): Promise<void> {
    const [folder] = await pickPaths({ pick: 'folder', title: 'Choose the folder of photos' });
    if (folder) await call('catalog.attachPhotos', { path, folder });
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
