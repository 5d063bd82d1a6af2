// An environment in which some of this machine's programs, and all of its caches, are missing.
import { cpSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { cacheFolder, packageRoot } from '../../core/setup/places.js';

export const CONDAS = /^(micromamba|mamba|conda)$/;
export const COMPILERS = /(^|-)(g\+\+|c\+\+|gcc|cc|cpp|clang\+\+|clang|as|ld)([-.].*)?$/;

/** The Node that the user typed `npm test` with, which may be older than the engine's. */
export const usersNode = process.env.npm_node_execpath ?? process.execPath;

/** Fills `folder` with a home and a `bin` that is all of PATH. `added` are programs to put there, by name. */
export function machineWithout(folder, hidden, added = {}) {
  const [bin, home] = [join(folder, 'bin'), join(folder, 'home')];
  for (const path of [bin, home]) mkdirSync(path, { recursive: true });
  const isOurs = (path) => path.startsWith(cacheFolder()) || path.startsWith(packageRoot);
  const folders = process.env.PATH.split(delimiter).filter((path) => existsSync(path) && !isOurs(path));
  const programs = folders
    .toReversed()
    .flatMap((path) => readdirSync(path).map((name) => [name, join(path, name)]))
    .filter(([name]) => !hidden.some((pattern) => pattern.test(name)));
  for (const [name, path] of new Map([...programs, ...Object.entries({ node: usersNode, ...added })])) {
    symlinkSync(path, join(bin, name));
  }
  // They may name the user's mirrors.
  for (const name of ['.npmrc', '.condarc', '.mambarc'].filter((file) => existsSync(join(homedir(), file)))) {
    cpSync(join(homedir(), name), join(home, name));
  }
  const LEFT_OUT =
    /^(npm_|BOXWOOD_|XDG_|CONDA_|MAMBA_|VITEST|NODE_COMPILE_CACHE|NODE_ENV$|CXX$|FAISS_ROOT$|(WAYLAND_)?DISPLAY$)/;
  const kept = Object.entries(process.env).filter(([name]) => !LEFT_OUT.test(name));
  return { ...Object.fromEntries(kept), PATH: bin, HOME: home };
}
