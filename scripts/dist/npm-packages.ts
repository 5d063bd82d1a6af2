// The npm packages that go into the app.
import { cpSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { dependencyFolder, findDependency } from '../../core/setup/dependencies.js';
import { BUNDLED_PACKAGES, externalPackages } from '../../core/setup/engine-bundle.js';
import { packageRoot } from '../../core/setup/places.js';

/** Build tools, and packages that the app's own addons replace. */
const NOT_CARRIED = /^(electron|esbuild|vite|svelte|@sveltejs\/.*|faiss-node|lmdb|.*-musl)$/;
/** Folders with a binary for each platform. */
const BY_PLATFORM = /^(?:dist|prebuilds)\/((?:darwin|linux|linuxmusl|win32|android|ios)-[^/.]+)/;
const OWN_PLATFORM = [`${process.platform}-${process.arch}`, `${process.platform}-universal`];

/** The folders of the packages that engines load at run time. */
export function carriedPackages(): string[] {
  return withDependencies(externalPackages(), (name) => !NOT_CARRIED.test(name));
}

/** The folders of the packages whose code may be inside the engine's bundle, the window's, or an addon. */
export function bundledPackages(): string[] {
  return [...withDependencies([...BUNDLED_PACKAGES, 'svelte'], () => true), dependencyFolder('lmdb')];
}

function withDependencies(names: string[], isWanted: (name: string) => boolean): string[] {
  const found = new Set<string>();
  const visit = (name: string, from: string): void => {
    const folder = isWanted(name) ? findDependency(name, from) : undefined;
    if (!folder || found.has(folder)) return;
    found.add(folder);
    const { dependencies, optionalDependencies } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    for (const next of Object.keys({ ...dependencies, ...optionalDependencies })) visit(next, folder);
  };
  for (const name of names) visit(name, packageRoot);
  return [...found];
}

export function copyPackage(folder: string, target: string): void {
  const filter = (path: string): boolean => {
    const inside = relative(folder, path);
    const platform = BY_PLATFORM.exec(inside)?.[1];
    return inside !== 'node_modules' && !inside.endsWith('.map') && (!platform || OWN_PLATFORM.includes(platform));
  };
  cpSync(folder, target, { recursive: true, filter });
}
