import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import { Column, eachRow } from '../../base/columns.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { KeyTable, rowRange } from '../../formats/text/key-table.ts';
import { writeOutputs, type OutputSpec } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { sampledLink } from '../../storage/links.ts';
import { writeLmdb } from '../../storage/lmdb/lmdb-writer.ts';
import { isLmdbFolder, LMDB_DATA_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { writeDetector, type RecordedDetector } from './detector-file.ts';
import { writeListedKeys } from './image-listing.ts';
import { readNbbPieces, writeNbbRows } from './nbb-file.ts';
import { KEYS_ENTRY } from './record.ts';
import { writeSourceNames, type SourceNames } from './source-names.ts';
import { nbbFileName, variantName, type Variant } from './variants.ts';

export interface VariantOutput {
  /** The folder that holds the variants. */
  out: string;
  variant: Variant;
  force: boolean;
  sources: string[];
  /** How many bytes of each source its fingerprint reads, where fewer than usual will do. */
  sampledBytes?: number;
  /** Further inputs that the output must not replace. */
  protect?: string[];
  /** Recorded in boxwood.json. */
  options: Record<string, unknown>;
  detector?: RecordedDetector;
}

export interface VariantWriter {
  /** The LMDB's file, while it is being written. */
  dataFile: string;
  /** Call it first, and only if nothing reads `dataFile`. See `Appender.writesDirectly`. */
  writeDirectly(): void;
  /** A bad or repeated key throws and leaves the writer usable. Returns the value's offset in `dataFile`, if known. */
  add(key: string, value: Uint8Array, nbb: number): number | undefined;
  /** Writes boxwood.json now rather than last. That reads samples of the sources, while other threads may work on. */
  describe(): void;
  /** See `Appender.keepUp`. */
  keepUp(): Promise<void>;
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

/** Writes one variant with its `__keys__` and nbb file, all or nothing. Returns its folder. */
export async function writeVariant(
  output: VariantOutput,
  context: Context,
  fill: (writer: VariantWriter) => Promise<void>,
): Promise<{ path: string }> {
  const { out, variant, sources, sampledBytes, options, detector } = output;
  const outputs = [variantOutput(output)];
  const [{ path }] = outputs;
  const nbbPath = variant.rule.mode === 'threshold' ? join(out, nbbFileName(variant.rule)) : undefined;
  if (nbbPath) outputs.push({ path: nbbPath, force: true });

  await writeOutputs(outputs, context, async ([folder, nbbFile]) => {
    let isDescribed = false;
    const describe = (): void => {
      if (isDescribed) return;
      const sampled = sampledBytes ? sources.map((source) => sampledLink(source, sampledBytes)) : [];
      writeProvenance(folder.path, { kind: 'image-db', sources, options: { ...variant, ...options } }, sampled);
      isDescribed = true;
    };
    const fillAndList: Parameters<typeof writeLmdb>[1] = (lmdb) =>
      closing(new KeyTable(), async (keys) => {
        const counts = new Column();
        lmdb.dropSynced();
        await fill({
          dataFile: join(folder.path, LMDB_DATA_FILE),
          add(key: string, value: Uint8Array, nbb: number): number | undefined {
            if (key === KEYS_ENTRY)
              throw new BoxwoodError('bad-key', 'this key is reserved for the list of keys', { key });
            if (keys.has(key)) throw new BoxwoodError('duplicate-key', 'duplicate key', { key });
            const offset = lmdb.put(key, value);
            counts.set(keys.add(key), nbb);
            return offset;
          },
          writeDirectly: () => lmdb.writeDirectly(),
          describe,
          keepUp: () => lmdb.keepUp(),
          setNames: (names) => names && writeSourceNames(folder.path, names),
        });
        lmdb.startSync();
        const [rows, list] = [rowRange(0, keys.count), join(folder.scratch, KEYS_ENTRY)];
        if (nbbPath) {
          const twin = join(out, variantName({ ...variant, compressed: !variant.compressed }));
          await checkSharedCounts(nbbPath, twin, keys, counts, context);
          await writeNbbRows(nbbFile.path, keys, rows, (row) => counts.get(row), context);
        }
        await writeListedKeys(list, keys, rows, context);
        // The list takes as much memory again.
        keys.close();
        lmdb.put(KEYS_ENTRY, readFileSync(list));
      });
    await writeLmdb(folder.path, fillAndList, false, context);
    describe();
    if (detector) writeDetector(folder.path, detector);
  });
  return { path };
}

/** Other counts in the shared nbb file would silently spoil the twin variant. */
async function checkSharedCounts(
  nbbPath: string,
  twin: string,
  keys: KeyTable,
  counts: Column,
  context: Context,
): Promise<void> {
  if (!isLmdbFolder(twin) || !isFile(nbbPath)) return;
  const agrees = new Column();
  let isSame = true;
  for await (const piece of readNbbPieces(nbbPath, context)) {
    keys.findAll(piece.keys).forEach((row, index) => {
      if (row < 0) isSame = false;
      else agrees.set(row, Number(piece.counts[index] === counts.get(row)));
    });
  }
  await eachRow(keys.count, context, (row) => (isSame &&= agrees.get(row) > 0));
  if (isSame) return;
  throw new BoxwoodError(
    'output-conflict',
    `${twin} shares this file, and holds other images or box counts`,
    { path: nbbPath },
    { hint: 'Build into another folder, or remove that variant first.' },
  );
}
