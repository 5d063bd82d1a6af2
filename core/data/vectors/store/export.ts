import { appendFileSync, closeSync, openSync } from 'node:fs';
import { basename, dirname, extname, join } from 'node:path';
import { BadItems } from '../../../base/bad-items.ts';
import { closingAll } from '../../../base/closing.ts';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile, sizeOnDisk } from '../../../base/files.ts';
import { sliceRows, type FloatType } from '../../../formats/arrays/ndarray.ts';
import { stringifyPythonJson } from '../../../formats/json/python-json.ts';
import { writeOutput, writeOutputs, type OutputChoice } from '../../../storage/atomic-output.ts';
import { integerId } from '../../../storage/ids.ts';
import { LAYOUTS } from '../../../storage/layouts.ts';
import { warnOfDropped } from '../dropped.ts';
import { readVectors, type CheckedBlock } from '../read-vectors.ts';
import { openVectorSources, totalCount } from '../sources/formats.ts';
import type { SourceOptions, VectorSource } from '../sources/source.ts';
import { ENCODERS, type Encoder, type ExportFormat } from './encoders.ts';
import { IDS_SUFFIX, requireExportedIds } from './ids-beside.ts';
import { writeAt } from './write-store.ts';

const FORMAT_BY_EXTENSION: Record<string, ExportFormat | undefined> = {
  '.npy': 'npy',
  '.fvecs': 'fvecs',
  '.safetensors': 'safetensors',
  '.pkl': 'megatron',
  '.pickle': 'megatron',
};

export interface ExportOptions extends SourceOptions, OutputChoice {
  store: string;
  format?: ExportFormat;
  shards?: number;
}

export interface ExportedVectors {
  path: string;
  format: ExportFormat;
  count: number;
  dim: number;
  bytes: number;
  /** A JSON list beside a file that has no place for every kind of id. */
  idsFile?: string;
}

export function formatOfName(path: string): ExportFormat | undefined {
  return FORMAT_BY_EXTENSION[extname(path).toLowerCase()];
}

function withoutExtension(path: string): string {
  return join(dirname(path), basename(path, extname(path)));
}

class EncodedFile {
  count = 0;
  readonly encoder: Encoder;
  readonly #descriptor: number;
  #position: number;

  constructor(path: string, encoder: Encoder) {
    this.encoder = encoder;
    this.#descriptor = openSync(path, 'w');
    this.#position = encoder.header(0).length;
  }

  add(block: CheckedBlock): void {
    const bytes = this.encoder.rows(block);
    writeAt(this.#descriptor, bytes, this.#position);
    this.#position += bytes.length;
    this.count += block.ids.length;
  }

  finish(): void {
    writeAt(this.#descriptor, this.encoder.footer?.() ?? new Uint8Array(), this.#position);
    writeAt(this.#descriptor, this.encoder.header(this.count), 0);
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}

export async function exportVectors(options: ExportOptions, context: Context): Promise<ExportedVectors> {
  return writeExport(await openVectorSources([options.store], options), options, context);
}

export async function writeExport(
  sources: VectorSource[],
  options: Omit<ExportOptions, 'store'>,
  context: Context,
): Promise<ExportedVectors> {
  const { out, shards, force } = options;
  const format = options.format ?? formatOfName(out) ?? (shards ? 'megatron' : undefined);
  if (!format) throw new BoxwoodError('usage', '--format is required, since the name of --out does not tell it');
  if (shards && format !== 'megatron') throw new BoxwoodError('usage', '--shards goes with --format megatron');
  const [{ dim }] = sources;
  const dtype: FloatType = sources.every((source) => source.dtype === 'float16') ? 'float16' : 'float32';
  const encoder = (): Encoder => ENCODERS[format](dtype, dim);
  const spec = { force, sources: sources.map(({ path }) => path) };
  warnOfDropped(sources, false, context);
  if (shards) {
    const path = `${withoutExtension(out)}_tmp`;
    const count = await writeOutput({ ...spec, path, folder: LAYOUTS.vectorShards }, context, ({ path: folder }) =>
      writeFiles(
        sources,
        Array.from({ length: shards }, (_, rank) => join(folder, `${rank}.pkl`)),
        encoder,
        undefined,
        context,
      ),
    );
    return { path, format, count, dim, bytes: sizeOnDisk(path) };
  }
  // Row numbers replace the ids of an earlier export, which would pass for those of these vectors.
  const needsIds = (format !== 'megatron' && sources.some(({ hasIds }) => hasIds)) || isFile(out + IDS_SUFFIX);
  const idsFile = needsIds ? out + IDS_SUFFIX : undefined;
  if (idsFile) requireExportedIds(idsFile);
  const specs = [out, idsFile ?? []].flat().map((path) => ({ ...spec, path }));
  const count = await writeOutputs(specs, context, ([file, ids]) =>
    writeFiles(sources, [file.path], encoder, ids?.path, context),
  );
  return { path: out, format, count, dim, bytes: sizeOnDisk(out), idsFile };
}

/** Several files get consecutive, nearly equal shares. */
async function writeFiles(
  sources: VectorSource[],
  paths: string[],
  encoder: () => Encoder,
  idsFile: string | undefined,
  context: Context,
): Promise<number> {
  const bad = new BadItems(false);
  const blocks = (): AsyncGenerator<CheckedBlock> => readVectors(sources, { dtype: encoder().dtype, bad, context });
  let total = totalCount(sources);
  if (total === undefined && paths.length > 1) for await (const { ids } of blocks()) total = (total ?? 0) + ids.length;
  const startOf = (share: number): number =>
    share === paths.length ? Infinity : Math.ceil((share * (total ?? 0)) / paths.length);
  return closingAll(async (own) => {
    const files = paths.map((path) => own(new EncodedFile(path, encoder())));
    let done = 0;
    for await (const { vectors, ids } of blocks()) {
      files.forEach((file, share) => {
        const [from, to] = [Math.max(0, startOf(share) - done), Math.min(ids.length, startOf(share + 1) - done)];
        if (from < to) file.add({ vectors: sliceRows(vectors, from, to), ids: ids.slice(from, to) });
      });
      if (idsFile)
        appendFileSync(
          idsFile,
          `${done === 0 ? '[' : ','}\n${Array.from<string | bigint, string>(ids, idJson).join(',\n')}`,
        );
      done += ids.length;
      context.progress({ stage: 'Writing vectors', done, total, unit: 'vectors' });
    }
    bad.requireSome(done, 'vector', { path: sources[0].path });
    if (idsFile) appendFileSync(idsFile, '\n]\n');
    for (const file of files) file.finish();
    return done;
  });
}

/** Python reads a JSON integer of any size exactly. */
function idJson(id: string | bigint): string {
  return typeof id === 'bigint' || integerId(id) !== undefined ? String(id) : stringifyPythonJson(id);
}
