// The part of the conda environment that the app carries.
import { cpSync, lstatSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { READY_MARKER, runProgram, SetupError } from '../../core/setup/steps.js';

/** A record in `conda-meta`. */
export interface CondaPackage {
  name: string;
  version: string;
  license: string;
  files: string[];
  extracted_package_dir: string;
}

const CARRIED = [
  /^bin\/node$/,
  // The shared libraries, except OpenMP's debugging aids.
  /^lib\/(?!libompd|libarcher)[^/]+\.(so[.\d]*|dylib)$/,
  // npm installs the embedding runtime.
  /^(bin\/npm$|lib\/node_modules\/npm\/(?!docs|man))/,
  // For compiling the CUDA backend.
  /^include\/node\/(node_api|js_native_api|node_version)/,
  // `findFaiss` looks for this header.
  /^include\/faiss\/Index\.h$/,
  /^share\/licenses\//,
];

/** How a 64-bit binary for macOS begins. */
const MACH_O = 0xfeedfacf;

export function condaPackages(prefix: string): CondaPackage[] {
  return readdirSync(join(prefix, 'conda-meta'))
    .filter((name) => name.endsWith('.json'))
    .map((name) => JSON.parse(readFileSync(join(prefix, 'conda-meta', name), 'utf8')) as CondaPackage);
}

/** Returns the conda packages from which it copied files. */
export function copyRuntime(prefix: string, target: string, snapshotFolder: string): CondaPackage[] {
  const isCarried = (file: string): boolean => CARRIED.some((pattern) => pattern.test(file));
  const packages = condaPackages(prefix).filter(({ files }) => files.some(isCarried));
  const files = packages.flatMap((each) => each.files.filter(isCarried));
  for (const file of [...files, snapshotFolder, READY_MARKER]) {
    cpSync(join(prefix, file), join(target, file), { recursive: true, verbatimSymlinks: true });
  }
  // OpenSSL's config path points into the builder's home. Node does not start if that is unreadable.
  for (const file of files.filter((name) => name.startsWith('lib/libcrypto'))) {
    if (lstatSync(join(target, file)).isFile()) shortenStrings(join(target, file), prefix, '/etc');
  }
  return packages;
}

/** Replaces text inside the C strings of a binary, as conda does on installing it. */
export function shortenStrings(path: string, text: string, shorter: string): void {
  if (Buffer.byteLength(shorter) > Buffer.byteLength(text))
    throw new SetupError(`${shorter} does not fit in place of ${text} in ${path}.`);
  const bytes = readFileSync(path);
  let changed = false;
  for (let start = bytes.indexOf(text); start >= 0; start = bytes.indexOf(text, start + 1)) {
    const end = bytes.indexOf(0, start);
    const replaced = Buffer.concat([Buffer.from(shorter), bytes.subarray(start + Buffer.byteLength(text), end)]);
    replaced.copy(bytes.fill(0, start, end), start);
    changed = true;
  }
  if (!changed) return;
  // A new file, because the old one may be a hard link into the cache.
  const { mode } = lstatSync(path);
  rmSync(path);
  writeFileSync(path, bytes, { mode });
  // The old signature no longer fits, and Apple silicon kills whatever loads such code. This one needs no certificate.
  if (bytes.readUInt32LE(0) === MACH_O) runProgram('codesign', ['--force', '--sign', '-', path]);
}
