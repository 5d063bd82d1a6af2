// Small copies of photo files, kept within a fixed number of bytes.
import { whileWaiting } from '../../state/bridge.ts';
import { loadPhotoFile } from './load-photo.ts';

const CACHE_BYTES = 32 << 20;
const THUMBNAIL_SIZE = 512;
/** A tile that only flies past is never decoded. */
const SETTLING_MS = 100;

/** By photo, the least recently used first. */
const cache = new Map<string, { url: string; bytes: number }>();
let cachedBytes = 0;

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
  const small = await loadPhotoFile(photo, THUMBNAIL_SIZE, signal);
  return cachedThumbnail(photo) ?? remember(photo, small);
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
