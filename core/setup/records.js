import { ensureOwnAddon } from './compiler.js';

/**
 * TFRecord checksums and parsing.
 * @returns {string} The addon's file.
 */
export function ensureRecordsAddon() {
  return ensureOwnAddon('records', 'Compiling the TFRecord parser');
}
