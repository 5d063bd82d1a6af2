import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { addonFile, ensureAddon, linkFrom } from './compiler.js';
import { findDependency } from './dependencies.js';
import { findFaiss } from './faiss.js';

/**
 * The addon of the optional package faiss-node: the binary that its install script downloaded, or else its shipped
 * source compiled against a libfaiss.
 * @returns {string | undefined} Undefined if there is neither.
 */
export function ensureFaissNodeAddon() {
  const root = findDependency('faiss-node');
  if (!root) return undefined;
  if (existsSync(addonFile(root, 'faiss-node'))) return addonFile(root, 'faiss-node');
  const library = findFaiss();
  if (!library) return undefined;
  const source = join(root, 'src', 'faiss.cc');
  return ensureAddon({
    name: 'faiss-node',
    label: 'Compiling the portable FAISS backend',
    sources: [source],
    keyFiles: [source],
    // Without the last, an exception from FAISS aborts the process.
    compileFlags: ['-O1', '-w', `-I${join(library.prefix, 'include')}`, '-DNODE_ADDON_API_CPP_EXCEPTIONS_ALL'],
    linkFlags: linkFrom(library.prefix, library.name),
  });
}
