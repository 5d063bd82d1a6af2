import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { dependencyFolder } from './dependencies.js';
import { cacheFolder, isApp, keyedFolder, packageRoot } from './places.js';
import { ensureRuntime } from './runtime.js';
import { ensureFolder, runProgram } from './steps.js';

export const BUILDING_WINDOW = 'Building the window';
const SOURCE_FOLDERS = ['core', 'electron', 'renderer'];
const BUNDLED_PACKAGES = ['msgpackr', 'svelte', 'vite', 'ws', 'zod'];
/** Not at once, because another checkout or version may have its window open. */
const KEPT_UNUSED_MS = 7 * 24 * 3600_000;

/**
 * The main process, the preload script and the page, bundled for the sources as they are now.
 * @returns {string} The folder, which Electron runs as an app.
 */
export function ensureWindowBundle() {
  if (isApp) return join(packageRoot, '../app');
  const sources = SOURCE_FOLDERS.flatMap((name) =>
    readdirSync(join(packageRoot, name), { recursive: true, encoding: 'utf8' }).map((file) => join(name, file)),
  ).filter((file) => /\.(js|ts|svelte|css|html|png)$/.test(file));
  // The same on any machine, so that a window can tell whether a server runs its own code.
  const hash = createHash('sha256');
  for (const file of sources.sort()) hash.update(`${file}\0`).update(readFileSync(join(packageRoot, file)));
  const sourceHash = hash.digest('hex').slice(0, 10);
  const folder = keyedFolder('window', [
    sourceHash,
    readFileSync(join(packageRoot, 'package.json')),
    ...BUNDLED_PACKAGES.map((name) => readFileSync(join(dependencyFolder(name), 'package.json'))),
  ]);
  ensureFolder(folder, BUILDING_WINDOW, () => {
    runProgram(ensureRuntime().node, [join(packageRoot, 'core/setup/build-window.js'), folder, sourceHash], {
      cwd: packageRoot,
    });
    pruneBundles();
  });
  utimesSync(folder, new Date(), new Date());
  return folder;
}

/** @returns {void} */
function pruneBundles() {
  for (const name of readdirSync(cacheFolder()).filter((entry) => /^window-[0-9a-f]{12}$/.test(entry))) {
    const folder = join(cacheFolder(), name);
    const lastUsed = statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? Date.now();
    if (Date.now() - lastUsed > KEPT_UNUSED_MS) rmSync(folder, { recursive: true, force: true });
  }
}
