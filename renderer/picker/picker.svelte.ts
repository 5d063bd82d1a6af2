// What the keys and clicks of the file picker do.
import { toBoxwoodError } from '../../core/base/errors.ts';
import { counted } from '../../core/base/wording.ts';
import type { FolderEntry } from '../../core/workbench/folder-entries.ts';
import { call } from '../state/bridge.ts';
import type { Places, ServerPickRequest } from '../state/picking.svelte.ts';
import { saveSetting, setting } from '../state/settings.ts';
import { FolderView } from './folder-view.svelte.ts';
import { commonStart, inside, nameOf, parentOf, shortened, splitTyped } from './typed-path.ts';

const RECENT_KEPT = 6;

export class Picker {
  readonly view = new FolderView();
  readonly recent = setting<string[]>('places') ?? [];
  /** Names in this folder, when several are chosen. */
  marked = $state.raw<string[]>([]);
  /** Of a new file. */
  name = $state('');
  /** The file that a new one would replace, while the user is asked. */
  toReplace = $state<string>();
  /** Why the last action did nothing. */
  complaint = $state<string>();
  readonly #request: ServerPickRequest;
  readonly #home: string;
  readonly #end: (paths: string[]) => void;
  #cursor = $state<string>();

  /** The entries that the cursor can be on. */
  readonly #stops = $derived(this.view.entries.filter((entry) => this.canStopAt(entry)));
  /** The one that was clicked or stepped to, or else the best match of what is typed. */
  readonly active = $derived.by(() => {
    const { filter } = this.view;
    const best = filter === '' ? undefined : this.#stops.at(0);
    // A new file's name may well be a part of another's.
    const isMeant = this.#request.pick !== 'new-file' || best?.name === filter || best?.kind === 'folder';
    return this.#stops.find(({ name }) => name === this.#cursor) ?? (isMeant ? best : undefined);
  });
  readonly choosable = $derived(this.view.entries.filter((entry) => this.canChoose(entry)));

  /** What the main button says and does. Without `run`, there is nothing to choose yet. */
  readonly action = $derived.by((): { label: string; run?(): unknown } => {
    const { pick, action: verb = pick === 'new-file' ? 'Save as' : 'Choose' } = this.#request;
    const [{ active, marked }, { listing, filter }] = [this, this.view];
    if (!listing) return { label: verb };
    const { folder, problem } = listing;
    const take = (names: string[], what = `“${names[0]}”`): { label: string; run(): void } => ({
      label: `${verb} ${what}`,
      run: () => this.#finish(folder, ...names.map((name) => inside(folder, name))),
    });
    if (marked.length > 1) return take(marked, counted(marked.length, pick === 'either' ? 'item' : pick));
    if (marked.length === 1) return take(marked);
    if (active && this.canChoose(active)) return take([active.name]);
    if (active?.kind === 'folder') return { label: `Open “${active.name}”`, run: () => this.open(active) };
    if (pick === 'new-file') {
      const name = active?.name ?? (filter || this.name.trim());
      return name ? { label: `${verb} “${nameOf(name)}”`, run: () => this.#save(folder, name) } : { label: 'Save' };
    }
    if (pick === 'file' || filter !== '' || problem) return { label: verb };
    return { label: `${verb} “${nameOf(folder)}”`, run: () => this.#finish(parentOf(folder), folder) };
  });

  /** Create it while a component initialises. */
  constructor(request: ServerPickRequest, { home, working }: Places, end: (paths: string[]) => void) {
    [this.#request, this.#home, this.#end] = [request, home, end];
    this.name = request.name ?? '';
    this.goTo(request.within ?? this.recent.at(0) ?? working);
  }

  canChoose({ kind }: FolderEntry): boolean {
    return kind === this.#request.pick || (this.#request.pick === 'either' && kind !== 'unusable');
  }

  canStopAt({ kind }: FolderEntry): boolean {
    return kind === 'folder' || (kind === 'file' && this.#request.pick !== 'folder');
  }

  type(text: string): void {
    if (splitTyped(text).place !== splitTyped(this.view.text).place) this.marked = [];
    [this.view.text, this.#cursor, this.complaint] = [text, undefined, undefined];
  }

  goTo(folder: string): void {
    this.type(inside(shortened(folder, this.#home), ''));
  }

  goUp(): void {
    const folder = this.view.listing?.folder;
    if (!folder || folder === this.#request.within) return;
    this.goTo(parentOf(folder));
    this.#cursor = nameOf(folder);
  }

  /** A double click: a folder is entered, and a file is chosen. */
  open(entry: FolderEntry): void {
    const folder = this.view.listing?.folder;
    if (!folder || !this.canStopAt(entry)) return;
    if (entry.kind === 'folder') return this.goTo(inside(folder, entry.name));
    this.point(entry);
    void this.action.run?.();
  }

  point(entry: FolderEntry, how?: 'toggle' | 'extend'): void {
    if (!this.canStopAt(entry)) return;
    const from = this.active ?? entry;
    [this.#cursor, this.complaint] = [entry.name, undefined];
    if (entry.kind === 'file') this.name = entry.name;
    if (!how || !this.#request.many) return void (this.marked = []);
    if (how === 'toggle' && this.marked.includes(entry.name))
      return void (this.marked = this.marked.filter((name) => name !== entry.name));
    const [first, last] = [from, entry].map((each) => this.#stops.indexOf(each)).sort((a, b) => a - b);
    this.#mark(how === 'toggle' ? [entry] : this.#stops.slice(first, last + 1));
  }

  /** Typing a new file's name takes the cursor off the list. */
  rename(name: string): void {
    this.type(splitTyped(this.view.text).place);
    this.name = name;
  }

  markAll(): void {
    this.#mark(this.choosable);
  }

  step(by: number, extend = false): void {
    const from = this.active ? this.#stops.indexOf(this.active) : by > 0 ? -1 : this.#stops.length;
    const entry = this.#stops[Math.max(0, Math.min(this.#stops.length - 1, from + by))];
    if (!entry) return;
    if (extend) this.point(entry, 'extend');
    else this.#cursor = entry.name;
  }

  /** Tab, as in a shell: as far as the names agree, and else the name under the cursor. */
  async complete(): Promise<void> {
    await this.view.settled();
    const { text, filter, isWhole } = this.view;
    const starting = this.#stops.filter(({ name }) => name.toLowerCase().startsWith(filter.toLowerCase()));
    const shared = isWhole && !this.#cursor && starting.length > 1 ? commonStart(starting.map(({ name }) => name)) : '';
    const entry = this.active ?? this.#stops.at(0);
    const name = shared.length > filter.length ? shared : entry && entry.name + (entry.kind === 'folder' ? '/' : '');
    if (name) this.type(text.slice(0, text.length - filter.length) + name);
  }

  get canComplete(): boolean {
    const { filter, isCurrent } = this.view;
    if (filter === '') return false;
    return !isCurrent || (this.#stops.length > 0 && (this.active?.name !== filter || this.active.kind === 'folder'));
  }

  /** Enter opens the folder under the cursor, unless it `chooses`. Otherwise it presses the main button. */
  async enter(chooses: boolean): Promise<void> {
    const [{ text }, wasSeen] = [this.view, this.view.isCurrent];
    await this.view.settled();
    const { active } = this;
    if (text !== this.view.text) return;
    if (this.view.filter === '..') return this.goUp();
    // A pasted path that is not there must not turn into a like one that the user has not seen.
    if (!wasSeen && active && this.view.filter !== '' && active.name !== this.view.filter) return;
    if (!chooses && active?.kind === 'folder' && this.marked.length === 0) this.open(active);
    else await this.action.run?.();
  }

  /** Resolves to whether it was made. */
  async makeFolder(name: string): Promise<boolean> {
    try {
      this.goTo(await call('files.makeFolder', { path: splitTyped(this.view.text).place, name: name.trim() }));
      return true;
    } catch (thrown) {
      this.complaint = `The folder was not made: ${toBoxwoodError(thrown).reason}.`;
      return false;
    }
  }

  replace(path: string): void {
    this.#finish(parentOf(path), path);
  }

  #mark(entries: FolderEntry[]): void {
    const added = entries.filter((entry) => this.canChoose(entry) && !this.marked.includes(entry.name));
    this.marked = [...this.marked, ...added.map(({ name }) => name)];
  }

  /** The name may be a path. The disk is asked again, since the list may be old or only a part. */
  async #save(here: string, typed: string): Promise<void> {
    const { place, filter: name } = splitTyped(/^~?\//.test(typed) ? typed : inside(here, typed));
    const { folder, entries, problem } = await call('files.list', { path: place, filter: name });
    const [path, taken] = [inside(folder, name), entries.find((entry) => entry.name === name)];
    if (problem?.isMissing) this.complaint = `There is no folder ${folder}.`;
    else if (/^\.{0,2}$/.test(name)) this.complaint = 'The file needs a name.';
    else if (taken?.kind === 'folder') this.complaint = `${name} is a folder. Choose another name.`;
    else if (taken && !this.#request.asksLater) this.toReplace = path;
    else this.#finish(folder, path);
  }

  #finish(place: string, ...paths: string[]): void {
    if (!this.#request.within)
      saveSetting('places', [place, ...this.recent.filter((other) => other !== place)].slice(0, RECENT_KEPT));
    this.#end(paths);
  }
}
