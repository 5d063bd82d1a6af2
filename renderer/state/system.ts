// Picks, saves, copies, reveals and takes dropped files. The page may be in the desktop window on local data, in that
// window over SSH, or in a browser, and each does these in its own way.
import { checkUploadSize } from '../../core/workbench/folder-entries.ts';
import { bridge, call } from './bridge.ts';
import { link } from './link.svelte.ts';
import { picking, type PickRequest, type ServerPickRequest } from './picking.svelte.ts';

/** The data is on another machine than the user. */
export const isRemote = bridge.shell !== 'desktop';
export const isBrowser = bridge.shell === 'browser';

/** The browser has taken the file long before. */
const BLOB_KEPT_MS = 60_000;

/** Asks for paths beside the data. None means that the user cancelled. */
export function pickPaths(request: PickRequest & Pick<ServerPickRequest, 'asksLater'>): Promise<string[]> {
  if (isRemote) return picking.ask(request);
  const { pick, title, many, name } = request;
  return call('desktop.pick', { pick, title, many, name });
}

/** Saves on the user's own machine. Returns the place to tell them, unless they cancelled. */
export async function saveText(name: string, text: string): Promise<string | undefined> {
  if (!isBrowser) return call('desktop.saveText', { name, text });
  const url = URL.createObjectURL(new Blob([text], { type: 'application/octet-stream' }));
  follow(url, name);
  setTimeout(() => URL.revokeObjectURL(url), BLOB_KEPT_MS);
  return `${name} in your downloads`;
}

/** Call it before any `await`, with a promise if need be: Safari lets only the click itself write to the clipboard. */
export async function copyText(text: string | Promise<string>): Promise<void> {
  if (!isBrowser) return call('desktop.copy', { text: await text });
  if (typeof text === 'string') return navigator.clipboard.writeText(text);
  const blob = text.then((value) => new Blob([value], { type: 'text/plain' }));
  // The text's own error says more than the clipboard's.
  await Promise.all([text, navigator.clipboard.write([new ClipboardItem({ 'text/plain': blob })])]);
}

export interface FileAction {
  label: string;
  /** Resolves to what to tell the user, if the system shows nothing itself. */
  run(): Promise<string | undefined>;
}

/** The way to get at a result outside Boxwood. A server's folder has none. */
export function revealAction(path: string, isFile: boolean): FileAction | undefined {
  if (isRemote) return isFile ? { label: 'Download', run: () => download([path]) } : undefined;
  return { label: 'Show in file manager', run: () => call('desktop.reveal', { path }).then(() => undefined) };
}

/** Asks which files of a result to download. */
export async function downloadFrom(folder: string): Promise<string | undefined> {
  const request = { title: 'Download files', action: 'Download', within: folder, many: true };
  return download(await picking.ask({ pick: 'file', ...request }));
}

async function download(paths: string[]): Promise<string | undefined> {
  let saved: string | undefined;
  for (const path of paths) {
    if (isBrowser) follow(await call('files.download', { path }), '');
    else {
      link.downloads++;
      const place = await call('desktop.download', { path }).finally(() => link.downloads--);
      if (!place) break;
      saved = `Saved ${place}`;
    }
  }
  return saved;
}

function follow(href: string, download: string): void {
  Object.assign(document.createElement('a'), { href, download }).click();
}

export function hasFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.includes('Files') ?? false;
}

/** The paths of a drop. A server cannot read the user's own files, so there it asks for others. */
export async function droppedPaths({ dataTransfer }: DragEvent): Promise<string[]> {
  if (!isRemote) return Array.from(dataTransfer?.files ?? [], (file) => bridge.pathOf(file)).filter(Boolean);
  const note = `Boxwood runs on ${link.host} and cannot read this computer's files, so copy the data there and choose it here.`;
  return picking.ask({ pick: 'either', title: 'The data must be on the server', note, many: true });
}

/** A path at which the engine can read one of the user's own photos. */
export async function photoPath(file: File): Promise<string> {
  if (!isRemote) return bridge.pathOf(file);
  checkUploadSize(file.name, file.size);
  return call('files.upload', { name: file.name, bytes: new Uint8Array(await file.arrayBuffer()) });
}
