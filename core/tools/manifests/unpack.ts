// `unpack`: writes a package's files while it verifies them. Nothing appears unless all are right.
import { closeSync, existsSync, openSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isWithin, makeFolders, requireExisting } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import { writeOutput, type OutputChoice } from '../../storage/atomic-output.ts';
import type { FolderLayout, LayoutEntry } from '../../storage/layouts.ts';
import { MANIFEST_FILE, parseManifest, SUMS_FILE } from './manifest.ts';
import { readManifest } from './read-manifest.ts';
import { verifyPackage, type Copier } from './verify.ts';

export interface Unpacked {
  path: string;
  count: number;
  bytes: number;
  /** The datasets, DBs and other things in it. */
  contents: { path: string; kind: string }[];
}

const LAYOUT: FolderLayout = { title: 'an unpacked package', marker: MANIFEST_FILE, entries: listedEntries };

export async function unpackPackage(request: OutputChoice & { path: string }, context: Context): Promise<Unpacked> {
  const { path, out, force } = request;
  requireExisting(path);
  const { manifest } = await readManifest(path);
  const { count, bytes } = await writeOutput(
    { path: out, force, folder: LAYOUT, sources: [path] },
    context,
    async (staged) => {
      const verdict = await verifyPackage(path, context, copierInto(staged.path, path));
      if (verdict.ok) return verdict;
      const [first, ...others] = verdict.problems;
      const more = others.length > 0 ? ` (and ${counted(others.length, 'more difference')})` : '';
      const hint = 'Nothing was unpacked. Fetch the package again.';
      throw new BoxwoodError('corrupt', `it differs from its manifest: ${first.message}${more}`, { path }, { hint });
    },
  );
  const contents = manifest.datasets
    .map(({ path: name, kind }) => ({ path: join(out, name), kind }))
    .filter((held) => isWithin(out, held.path) && existsSync(held.path));
  return { path: out, count, bytes, contents };
}

/** Only plain files are ever made here, so no name can lead through a link. */
function copierInto(folder: string, path: string): Copier {
  return (name) => {
    let file: number;
    try {
      makeFolders(dirname(join(folder, name)));
      file = openSync(join(folder, name), 'wx');
    } catch (cause) {
      if (!['EEXIST', 'ENOTDIR', 'EISDIR'].includes((cause as NodeJS.ErrnoException).code ?? '')) throw cause;
      throw new BoxwoodError('corrupt', 'another of its files takes this name', { path, key: name }, { cause });
    }
    return { write: (chunk) => writeFileSync(file, chunk), close: () => closeSync(file) };
  };
}

/** Of a package that was unpacked there before. Many folders have a manifest.json of their own. */
function listedEntries(folder: string): LayoutEntry[] {
  try {
    const { files } = parseManifest(readFileSync(join(folder, MANIFEST_FILE)));
    return entriesOf([MANIFEST_FILE, SUMS_FILE, ...files.map(({ path }) => path)].map((name) => name.split('/')));
  } catch {
    return [];
  }
}

function entriesOf(paths: string[][]): LayoutEntry[] {
  const files = paths.filter(({ length }) => length === 1).flat();
  const folders = Map.groupBy(
    paths.filter(({ length }) => length > 1),
    ([top]) => top,
  );
  const below = Array.from(folders, ([folder, inner]) => ({
    folder,
    holds: entriesOf(inner.map((path) => path.slice(1))),
  }));
  // A list of a million names would be searched once for each of them.
  const names = new Set(files);
  return [{ test: (name) => names.has(name) }, ...below];
}
