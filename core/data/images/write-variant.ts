import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { writeOutputs, type OutputSpec } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { isLmdbFolder } from '../../storage/lmdb/lmdb-reader.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { readNbbFile, writeNbbFile } from './nbb-file.ts';
import { KEYS_ENTRY } from './record.ts';
import { writeSourceNames, type SourceNames } from './source-names.ts';
import { nbbFileName, variantName, type Variant } from './variants.ts';

export interface VariantOutput {
  /** The folder that holds the variants. */
  out: string;
  variant: Variant;
  force: boolean;
  sources: string[];
  /** Further inputs that the output must not replace. */
  protect?: string[];
  /** Recorded in boxwood.json. */
  options: Record<string, unknown>;
}

export interface VariantWriter {
  /** A bad or repeated key throws and leaves the writer usable. */
  add(key: string, value: Uint8Array, nbb: number): void;
  /** Records what the images were called in their source. */
  setNames(names: SourceNames | undefined): void;
}

/** Writes one variant with its `__keys__` and nbb file, all or nothing. Returns its folder and its box counts. */
export async function writeVariant(
  { out, variant, force, sources, protect = [], options }: VariantOutput,
  context: Context,
  fill: (writer: VariantWriter) => Promise<void>,
): Promise<{ path: string; counts: Map<string, number> }> {
  if (isLmdbFolder(out)) {
    const reason = 'this is an LMDB; --out is the folder that holds the variants';
    throw new BoxwoodError('output-conflict', reason, { path: out });
  }
  const path = join(out, variantName(variant));
  const nbbPath = variant.rule.mode === 'threshold' ? join(out, nbbFileName(variant.rule)) : undefined;
  const outputs: OutputSpec[] = [{ path, force, sources: [...sources, ...protect], folder: LAYOUTS.imageVariant }];
  if (nbbPath) outputs.push({ path: nbbPath, force: true });

  const counts = new Map<string, number>();
  await writeOutputs(outputs, context, async ([folder, nbbFile]) => {
    await writeLmdb(folder.path, async (lmdb) => {
      await fill({
        add(key: string, value: Uint8Array, nbb: number): void {
          if (key === KEYS_ENTRY)
            throw new BoxwoodError('bad-key', 'this key is reserved for the list of keys', { key });
          if (counts.has(key)) throw new BoxwoodError('duplicate-key', 'duplicate key', { key });
          lmdb.put(key, value);
          counts.set(key, nbb);
        },
        setNames: (names) => names && writeSourceNames(folder.path, names),
      });
      lmdb.put(KEYS_ENTRY, Buffer.from(stringifyPythonJson([...counts.keys()])));
    });
    writeProvenance(folder.path, { kind: 'image-db', sources, options: { ...variant, ...options } });
    if (!nbbPath) return;
    checkSharedCounts(nbbPath, join(out, variantName({ ...variant, compressed: !variant.compressed })), counts);
    writeNbbFile(nbbFile.path, counts);
  });
  return { path, counts };
}

/** Other counts in the shared nbb file would silently spoil the twin variant. */
function checkSharedCounts(nbbPath: string, twin: string, counts: Map<string, number>): void {
  if (!isLmdbFolder(twin) || !isFile(nbbPath)) return;
  const existing = readNbbFile(nbbPath);
  if (existing.size === counts.size && counts.entries().every(([key, nbb]) => existing.get(key) === nbb)) return;
  throw new BoxwoodError(
    'output-conflict',
    `${twin} shares this file, and holds other images or box counts`,
    { path: nbbPath },
    { hint: 'Build into another folder, or remove that variant first.' },
  );
}
