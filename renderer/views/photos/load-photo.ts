// Asks for photos. The last few of samples stay, so that a step back shows them at once.
import { toBoxwoodError } from '../../../core/base/errors.ts';
import type { PhotoAddress, PhotoShape, PhotoSize } from '../../../core/tools/browsing/photo-shape.ts';
import type { ShownPhoto } from '../../../core/tools/browsing/shrink-photo.ts';
import { NewestFirst } from '../../../core/workbench/newest-first.ts';
import { call, whileWaiting } from '../../state/bridge.ts';

const KEPT_BYTES = 16 << 20;
/** After this the engine is asked again, since only it can tell that a photo has changed. */
const KEPT_MS = 20_000;
/** A screenful takes one round trip, and a slow link does not fill with photos that have scrolled away. */
const underWay = new NewestFirst(96);

export interface LoadedPhoto {
  file: Blob;
  shape: PhotoShape;
}

/** The oldest first. */
const kept = new Map<string, LoadedPhoto & { at: number }>();
let keptBytes = 0;

/** The message of its error says why there is no photo. */
export async function loadPhoto({ path, id, photo, size }: PhotoAddress, signal?: AbortSignal): Promise<LoadedPhoto> {
  const key = JSON.stringify([path, id, photo, size]);
  for (const [oldest, { file, at }] of kept) {
    if (keptBytes <= KEPT_BYTES && performance.now() - at < KEPT_MS) break;
    kept.delete(oldest);
    keptBytes -= file.size;
  }
  const loaded =
    kept.get(key) ?? (await ask((ticket) => call('photo.sample', { ticket, path, id, photo, size }), signal));
  if (!kept.has(key)) {
    kept.set(key, { ...loaded, at: performance.now() });
    keptBytes += loaded.file.size;
  }
  return loaded;
}

/** A photo that belongs to an image DB or to a hit. */
export async function loadPhotoFile(path: string, size: PhotoSize, signal: AbortSignal): Promise<Blob> {
  return (await ask((ticket) => call('photo.file', { ticket, path, size }), signal)).file;
}

async function ask(send: (ticket: string) => Promise<ShownPhoto>, signal?: AbortSignal): Promise<LoadedPhoto> {
  const attempt = (): Promise<ShownPhoto> => {
    const ticket = crypto.randomUUID();
    const cancel = (): void => void call('query.cancel', { ticket });
    signal?.addEventListener('abort', cancel);
    return send(ticket).finally(() => signal?.removeEventListener('abort', cancel));
  };
  for (;;) {
    signal?.throwIfAborted();
    try {
      const { bytes, type, shape } = await whileWaiting(underWay.run(attempt, signal));
      signal?.throwIfAborted();
      return { file: new Blob([bytes as Uint8Array<ArrayBuffer>], { type }), shape };
    } catch (thrown) {
      // One that is still wanted was only overtaken by newer ones.
      const { code, reason } = toBoxwoodError(thrown);
      if (code !== 'cancelled') throw new Error(reason, { cause: thrown });
    }
  }
}
