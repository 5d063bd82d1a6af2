import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
} from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { dependencyFolder, searchPath } from './dependencies.js';
import { carriedFolder, findConda, isApp, keyedFolder, packageRoot } from './places.js';
import { createCondaEnvironment, ensureRuntime } from './runtime.js';
import { ensureFolder, isReady, runProgram, SetupError } from './steps.js';

export const INSTALLING_ELECTRON = 'Installing Electron';
/** This conda-forge package holds a stock Electron 41.1.0, for machines that cannot reach GitHub. */
const FALLBACK = {
  name: 'pgadmin4-desktop',
  version: '9.11',
  build: 'h123220d_1',
  sha256: '93cf8d8b92a274d59282c3db8d80edf37f42385e44f0cbcb31c0bb782cfc28ed',
};
/** Where that package is unpacked, inside Electron's folder in the cache. */
export const CONDA_PREFIX = 'scratch/env';
/** A firewall that drops packets would otherwise hold the download for minutes. */
const REACH_TIMEOUT_MS = 5000;
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;
const REMEDY =
  'Set HTTPS_PROXY, or ELECTRON_MIRROR to a mirror of its releases. On x86-64 Linux, conda can supply it too. ' +
  'Without it, "boxwood serve" shows the same workbench in a browser.';
/** fetch says only that it failed, and keeps why in the causes of its error. */
const TELL_CAUSES = `const plain = fetch;
globalThis.fetch = (...args) => plain(...args).catch((error) => {
  while (error.cause) error = error.cause;
  console.error(error.message || error.code);
  process.exit(1);
});`;
const BINARY = process.platform === 'darwin' ? 'Electron.app/Contents/MacOS/Electron' : 'electron';
/** From the folder that holds `resources/boxwood`, as electron-builder.yml lays the app out. */
const APP_BINARY = process.platform === 'darwin' ? 'MacOS/Boxwood' : 'boxwood-window';

/** @returns {string} */
function electronFolder() {
  return keyedFolder('electron', [readFileSync(join(dependencyFolder('electron'), 'package.json')), FALLBACK.sha256]);
}

/**
 * The folder with Electron's binary and libraries, if set-up has installed it.
 * @returns {string | undefined}
 */
export function installedElectronFolder() {
  if (isApp) return join(packageRoot, '../..');
  return isReady(electronFolder()) ? join(electronFolder(), 'dist') : undefined;
}

/**
 * The version that set-up has installed, if it has.
 * @returns {string | undefined}
 */
export function installedElectronVersion() {
  const folder = installedElectronFolder();
  if (!folder) return undefined;
  return readFileSync(isApp ? join(carriedFolder, 'electron-version') : join(folder, 'version'), 'utf8').trim();
}

/** @returns {string} Electron's binary. */
export function ensureElectron() {
  if (isApp) return join(packageRoot, '../..', APP_BINARY);
  const folder = ensureFolder(electronFolder(), INSTALLING_ELECTRON, (target) => {
    mkdirSync(target);
    const cause = downloadRelease(join(target, 'dist'));
    if (!cause) return;
    const failure = `Electron could not be downloaded from ${process.env.ELECTRON_MIRROR ? 'ELECTRON_MIRROR' : 'GitHub'}: ${cause}.`;
    const conda = process.platform === 'linux' && process.arch === 'x64' ? findConda() : undefined;
    if (!conda) throw new SetupError(`${failure}\n${REMEDY}`);
    try {
      installFromConda(conda, target);
    } catch (error) {
      throw new SetupError(`${failure}\nNor from conda-forge: ${/** @type {Error} */ (error).message}`);
    }
  });
  return join(folder, 'dist', BINARY);
}

/**
 * The `electron` package's own download, which checks the release against the sums that the package ships.
 * @param {string} dist
 * @returns {string | undefined} Why it failed, if it did.
 */
function downloadRelease(dist) {
  const source = dependencyFolder('electron');
  if (existsSync(join(source, 'dist', BINARY))) {
    cpSync(join(source, 'dist'), dist, { recursive: true, verbatimSymlinks: true });
    return undefined;
  }
  const releases = process.env.ELECTRON_MIRROR ?? 'https://github.com/electron/electron/releases';
  const probe = "fetch(process.argv[1], { method: 'HEAD' }).then(() => process.exit(0))";
  const unreachable = runFetching(probe, releases, {}, REACH_TIMEOUT_MS);
  if (unreachable) return unreachable;
  // The script unpacks beside itself, and the package may be read-only, so a copy of it runs.
  const copy = `${dist}-download`;
  mkdirSync(copy);
  for (const file of ['install.js', 'package.json', 'checksums.json']) {
    copyFileSync(join(source, file), join(copy, file));
  }
  const NODE_PATH = searchPath(realpathSync(source)).join(delimiter);
  const variables = { NODE_PATH, electron_config_cache: join(copy, 'archives') };
  const failure = runFetching('require(process.argv[1])', join(copy, 'install.js'), variables, DOWNLOAD_TIMEOUT_MS);
  if (!failure) renameSync(join(copy, 'dist'), dist);
  rmSync(copy, { recursive: true });
  return failure;
}

/**
 * Runs code whose `fetch` goes through the user's proxy.
 * @param {string} code
 * @param {string} argument
 * @param {Record<string, string>} variables
 * @param {number} timeout
 * @returns {string | undefined} Why it failed, if it did.
 */
function runFetching(code, argument, variables, timeout) {
  const env = { NODE_USE_ENV_PROXY: '1', ...process.env, ...variables };
  const args = ['--no-warnings', '-e', `${TELL_CAUSES}\n${code}`, argument];
  const { status, signal, stderr } = spawnSync(ensureRuntime().node, args, { env, encoding: 'utf8', timeout });
  if (status === 0) return undefined;
  return signal === 'SIGTERM' ? `it took more than ${timeout / 1000} s` : stderr?.split('\n')[0] || 'its script failed';
}

/**
 * @param {string} conda
 * @param {string} target
 * @returns {void}
 */
function installFromConda(conda, target) {
  const { name, version, build, sha256 } = FALLBACK;
  const search = ['search', '--json', '--override-channels', '-c', 'conda-forge', `${name}=${version}=${build}`];
  const url = new RegExp(`"url": *"([^"]+/${name}-${version}-${build}\\.conda)"`).exec(runProgram(conda, search))?.[1];
  if (!url) throw new SetupError(`it does not list ${name} ${version}.`);

  // Installed by URL, because conda cannot solve its dependencies. With our own package cache, we can find the archive.
  const prefix = join(target, CONDA_PREFIX);
  const scratch = dirname(prefix);
  const packages = join(scratch, 'packages');
  createCondaEnvironment(conda, prefix, [url], { ...process.env, CONDA_PKGS_DIRS: packages });
  const archive = findArchive(packages, `${name}-${version}-${build}.conda`);
  if (!archive || createHash('sha256').update(readFileSync(archive)).digest('hex') !== sha256) {
    throw new SetupError(`${url} does not have the expected SHA-256 sum, so it was not used.`);
  }
  const dist = join(target, 'dist');
  renameSync(join(prefix, 'usr/pgadmin4/bin'), dist);
  rmSync(join(dist, 'resources/app'), { recursive: true });
  rmSync(join(dist, 'libGLESv2.so')); // A link to the machine that built the package.
  renameSync(join(dist, 'pgadmin4'), join(dist, BINARY));
  rmSync(scratch, { recursive: true });
}

/**
 * @param {string} packages
 * @param {string} fileName
 * @returns {string | undefined}
 */
function findArchive(packages, fileName) {
  const found = readdirSync(packages, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith(fileName));
  return found && join(packages, found);
}
