// The page may not read a file by its path, so a query's photo is shown from the copy that the user handed over.
import { bridge } from '../../state/bridge.ts';

const urls = new Map<string, string>();

/** Returns its path. */
export function keepQueryPhoto(file: File): string {
  const path = bridge.pathOf(file);
  URL.revokeObjectURL(urls.get(path) ?? '');
  urls.set(path, URL.createObjectURL(file));
  return path;
}

/** Undefined for a query from before a restart. */
export function queryPhotoUrl(path: string): string | undefined {
  return urls.get(path);
}
