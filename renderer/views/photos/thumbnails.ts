// Tiles never hold a large photo: it is shrunk once, off the main thread, and kept within a fixed number of bytes.
import { photoUrl, whileWaiting } from '../../state/bridge.ts';

const CACHE_BYTES = 32 << 20;
/** A file up to this size, such as a COCO photo, is cheaper to show as it is. */
const SMALL_FILE_BYTES = 200 << 10;
const THUMBNAIL_WIDTH = 480;
const LOADS_AT_ONCE = 3;
/** A tile that only flies past is never decoded. */
const SETTLING_MS = 100;

/** By photo, the least recently used first. */
const cache = new Map<string, { url: string; bytes: number }>();
let cachedBytes = 0;
let loading = 0;
const waiting: (() => void)[] = [];

/** The address of a small copy of a photo. Aborting gives up its place in the queue. */
export async function thumbnailUrl(photo: string, signal: AbortSignal): Promise<string> {
  return cachedThumbnail(photo) ?? whileWaiting(load(photo, signal));
}

export function cachedThumbnail(photo: string): string | undefined {
  const known = cache.get(photo);
  if (known && cache.delete(photo)) cache.set(photo, known);
  return known?.url;
}

async function load(photo: string, signal: AbortSignal): Promise<string> {
  await new Promise((resume) => setTimeout(resume, SETTLING_MS));
  signal.throwIfAborted();
  if (loading < LOADS_AT_ONCE) loading++;
  else await new Promise<void>((resume) => waiting.push(resume));
  try {
    signal.throwIfAborted();
    const known = cachedThumbnail(photo);
    if (known) return known;
    const response = await fetch(photoUrl(photo));
    if (!response.ok) throw new Error(`${photo} cannot be read`);
    const file = await response.blob();
    const small = file.size > SMALL_FILE_BYTES ? await shrink(file, THUMBNAIL_WIDTH) : file;
    return cachedThumbnail(photo) ?? remember(photo, small);
  } finally {
    const next = waiting.shift();
    if (next) next();
    else loading--;
  }
}

export async function shrink(file: Blob, width: number): Promise<Blob> {
  const bitmap = await createImageBitmap(file, { resizeWidth: width, resizeQuality: 'medium' });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext('2d', { willReadFrequently: true })?.drawImage(bitmap, 0, 0);
  bitmap.close();
  return canvas.convertToBlob({ type: 'image/jpeg', quality: 0.85 });
}

function remember(photo: string, thumbnail: Blob): string {
  for (const [oldest, { url, bytes }] of cache) {
    if (cachedBytes + thumbnail.size <= CACHE_BYTES) break;
    URL.revokeObjectURL(url);
    cache.delete(oldest);
    cachedBytes -= bytes;
  }
  const url = URL.createObjectURL(thumbnail);
  cache.set(photo, { url, bytes: thumbnail.size });
  cachedBytes += thumbnail.size;
  return url;
}
