import { addonFile, ensureAddon, ownSources } from './compiler.js';

/**
 * TFRecord checksums and parsing.
 * @returns {string} The addon's file.
 */
export function ensureRecordsAddon() {
  const recipe = {
    name: 'records',
    label: 'Compiling the TFRecord parser',
    ...ownSources('records'),
    compileFlags: [],
  };
  return addonFile(ensureAddon(recipe), 'records');
}
