import { join } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { stringifyPythonJson } from '../../formats/json/python-json.ts';
import { writeOutputs, type OutputSpec } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { isLmdbFolder, LMDB_DATA_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { writeDetector, type RecordedDetector } from './detector-file.ts';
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
  detector?: RecordedDetector;
}

export interface VariantWriter {
  /** The LMDB's file, while it is being written. */
  dataFile: string;
  /** A bad or repeated key throws and leaves the writer usable. Returns the value's offset in `dataFile`, if known. */
  add(key: string, value: Uint8Array, nbb: number): number | undefined;
  /** Records what the images were called in their source. */
  setNames(names: SourceNames | undefined): void;
}

export function variantOutput({
  out,
  variant,
  force,
  sources,
  protect = [],
}: Omit<VariantOutput, 'options'>): OutputSpec {
  if (isLmdbFolder(out)) {
    const reason = 'this is an LMDB; --out is the folder that holds the variants';
    throw new BoxwoodError('output-conflict', reason, { path: out });
  }
  return {
    path: join(out, variantName(variant)),
    force,
    sources: [...sources, ...protect],
    folder: LAYOUTS.imageVariant,
  };
}

/** Writes one variant with its `__keys__` and nbb file, all or nothing. Returns its folder and its box counts. */
export async function writeVariant(
  output: VariantOutput,
  context: Context,
  fill: (writer: VariantWriter) => Promise<void>,
): Promise<{ path: string; counts: Map<string, number> }> {
  const { out, variant, sources, options, detector } = output;
  const outputs = [variantOutput(output)];
  const [{ path }] = outputs;
  const nbbPath = variant.rule.mode === 'threshold' ? join(out, nbbFileName(variant.rule)) : undefined;
  if (nbbPath) outputs.push({ path: nbbPath, force: true });

  const counts = new Map<string, number>();
  await writeOutputs(outputs, context, async ([folder, nbbFile]) => {
    await writeLmdb(folder.path, async (lmdb) => {
      await fill({
        dataFile: join(folder.path, LMDB_DATA_FILE),
        add(key: string, value: Uint8Array, nbb: number): number | undefined {
          if (key === KEYS_ENTRY)
            throw new BoxwoodError('bad-key', 'this key is reserved for the list of keys', { key });
          if (counts.has(key)) throw new BoxwoodError('duplicate-key', 'duplicate key', { key });
          const offset = lmdb.put(key, value);
          counts.set(key, nbb);
          return offset;
        },
        setNames: (names) => names && writeSourceNames(folder.path, names),
      });
      lmdb.put(KEYS_ENTRY, Buffer.from(stringifyPythonJson([...counts.keys()])));
    });
    writeProvenance(folder.path, { kind: 'image-db', sources, options: { ...variant, ...options } });
    if (detector) writeDetector(folder.path, detector);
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
