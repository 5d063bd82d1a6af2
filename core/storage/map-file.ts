import { closeSync, fstatSync, openSync } from 'node:fs';
import { scanAddon } from '../native/scan.ts';

/** Read-only. */
export function mapFile(path: string): ArrayBuffer {
  const descriptor = openSync(path, 'r');
  try {
    return scanAddon().mapFile(descriptor, fstatSync(descriptor).size);
  } finally {
    closeSync(descriptor);
  }
}
