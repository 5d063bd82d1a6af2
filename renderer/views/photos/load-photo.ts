// Fetches the photos of samples. The last few stay, so that a step back shows them at once.
import {
  samplePhotoUrl,
  SHAPE_HEADER,
  type PhotoAddress,
  type PhotoShape,
} from '../../../core/tools/browsing/photo-shape.ts';
import { whileWaiting } from '../../state/bridge.ts';

const KEPT_BYTES = 16 << 20;
/** After this the engine is asked again, since only it can tell that a photo has changed. */
const KEPT_MS = 20_000;
const OVERTAKEN = 503;

export interface LoadedPhoto {
  file: Blob;
  shape: PhotoShape;
}

/** By URL, the oldest first. */
const kept = new Map<string, LoadedPhoto & { at: number }>();
let keptBytes = 0;

/** The message of its error says why there is no photo. */
export async function loadPhoto(address: PhotoAddress, signal?: AbortSignal): Promise<LoadedPhoto> {
  const url = samplePhotoUrl(address);
  for (const [oldest, { file, at }] of kept) {
    if (keptBytes <= KEPT_BYTES && performance.now() - at < KEPT_MS) break;
    kept.delete(oldest);
    keptBytes -= file.size;
  }
  return kept.get(url) ?? whileWaiting(fetchPhoto(url, signal));
}

async function fetchPhoto(url: string, signal?: AbortSignal): Promise<LoadedPhoto> {
  let response: Response;
  do response = await fetch(url, { signal });
  while (response.status === OVERTAKEN);
  if (!response.ok) throw new Error(await response.text());
  const photo = { file: await response.blob(), shape: JSON.parse(response.headers.get(SHAPE_HEADER) ?? '') };
  if (!kept.has(url)) {
    kept.set(url, { ...photo, at: performance.now() });
    keptBytes += photo.file.size;
  }
  return photo;
}
