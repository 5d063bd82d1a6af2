import { createHash } from 'node:crypto';
import { createReadStream, createWriteStream, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join, posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { closing } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { realPath, removeTree } from '../../base/files.ts';
import { VERSION } from '../../base/version.ts';
import type { SampleChoice } from '../../data/datasets/selection.ts';
import { loaderCode } from '../../data/plans/loader-file.ts';
import { requireSoundBatches } from '../../data/plans/plan-file.ts';
import { writeTar, type AddMember } from '../../formats/archives/tar-writer.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { Appender } from '../../storage/appender.ts';
import { writeOutput, type OutputChoice, type StagedOutput } from '../../storage/atomic-output.ts';
import { fingerprintOf, MOST_BYTES_READ } from '../../storage/fingerprint.ts';
import { DATASET_FILE, LOADER_FILE } from '../../storage/layouts.ts';
import { compactLmdb } from '../../storage/lmdb/lmdb-compact.ts';
import { LMDB_DATA_FILE } from '../../storage/lmdb/lmdb-reader.ts';
import { packageKind } from '../manifests/describe.ts';
import {
  CARD_FILE,
  MANIFEST_FILE,
  MANIFEST_VERSION,
  SUMS_FILE,
  sumsText,
  topFolderOf,
  type FileSum,
  type Manifest,
} from '../manifests/manifest.ts';
import { datasetCard, type CardText } from './card.ts';
import { holdsDbs, type Contents } from './contents.ts';
import { refreshAttachments, stageDataset, type DatasetCopy } from './dataset-copy.ts';
import { planPackage } from './datasets.ts';
import { planTrims, type Exclusions, type LeftOut } from './exclusions.ts';
import {
  findHolders,
  notPacked,
  packagePaths,
  relinked,
  type Holder,
  type NotPacked,
  type PackedDbs,
} from './package-links.ts';
import { applyTrims } from './trimming.ts';

const CHUNK_BYTES = 1 << 20;

export interface ExportOptions extends Partial<CardText>, Exclusions, OutputChoice, SampleChoice {
  paths: string[];
}

export interface ExportResult {
  path: string;
  bytes: number;
  /** Files, without the manifest and the list of sums. */
  count: number;
  datasets: Manifest['datasets'];
  leftOut: LeftOut[];
  notPacked: NotPacked[];
}

interface Relinking {
  holders: Holder[];
  /** DBs, by their paths in the package. */
  trimmed: Set<string>;
  copies: DatasetCopy[];
}

export async function exportPackage(options: ExportOptions, context: Context): Promise<ExportResult> {
  const { paths, out, force } = options;
  const { contents, datasets: planned } = await planPackage(options, context);
  // An earlier package inside one of the folders is not part of its successor.
  const earlier = [...contents.files].filter(([, source]) => isSameFile(source, out) && !paths.includes(source));
  if (earlier.length > 0 && packageKind.matches(out)) for (const [name] of earlier) contents.files.delete(name);
  const trims = await planTrims(contents, options, context);
  const holders = findHolders(contents);
  for (const { kind, path } of holders) {
    if (kind === 'plan') await requireSoundBatches(contents.files.get(path) as string, context);
  }
  const sources = [...contents.files.values(), ...(options.exclude ?? [])];
  const datasets = await writeOutput({ path: out, force, sources }, context, async (staged) => {
    await applyTrims(contents, trims, holders, staged.scratch, context);
    const trimmed = new Set(trims.map(({ dataset }) => dataset.path));
    const copies: DatasetCopy[] = [];
    const inPackage = packagePaths(contents);
    for (const [index, dataset] of planned.entries()) {
      copies.push(await stageDataset(contents, dataset, inPackage, join(staged.scratch, `dataset-${index}`), context));
    }
    return pack(contents, options, staged.path, (add) =>
      addFiles(contents, { holders, trimmed, copies }, add, staged, context),
    );
  });
  const facts = {
    leftOut: [...trims, ...planned].flatMap(({ leftOut }) => leftOut ?? []),
    notPacked: notPacked(holders),
  };
  const count = contents.files.size + (holdsDbs(contents) ? 2 : 1);
  return { path: out, bytes: statSync(out).size, count, datasets, ...facts };
}

function isSameFile(first: string, second: string): boolean {
  return basename(first) === basename(second) && realPath(first) === realPath(second);
}

async function pack(
  contents: Contents,
  options: ExportOptions,
  tar: string,
  addContents: (add: AddMember) => Promise<FileSum[]>,
): Promise<Manifest['datasets']> {
  const top = topFolderOf(options.out);
  const title = options.title ?? top;
  const own = new Map<string, Buffer>([[CARD_FILE, Buffer.from(datasetCard({ ...options, title }, contents))]]);
  if (holdsDbs(contents)) own.set(LOADER_FILE, loaderCode());
  const datasets = contents.datasets.map(({ path, description: { kind = 'other', count, dim, dtype } = {} }) => ({
    path,
    kind,
    count,
    dim,
    dtype,
  }));
  const manifestFor = (files: FileSum[]): Buffer => {
    const header = {
      formatVersion: MANIFEST_VERSION,
      format: 'boxwood-package',
      createdBy: `boxwood ${VERSION}`,
    } as const;
    return Buffer.from(`${JSON.stringify({ ...header, title, datasets, files } satisfies Manifest, null, 2)}\n`);
  };

  // The manifest comes first, so that reading it takes no time, but its sums are known last. Room is kept for it.
  const widest = { bytes: Number.MAX_SAFE_INTEGER, sha256: '0'.repeat(64) };
  const placeholder = manifestFor([...own.keys(), ...contents.files.keys()].map((path) => ({ path, ...widest })));
  const fill = async (addMember: AddMember): Promise<Buffer> => {
    const add: AddMember = (name, size, chunks) => addMember(posix.join(top, name), size, chunks);
    await add(MANIFEST_FILE, placeholder.length, [placeholder]);
    const ownSums: FileSum[] = [];
    for (const [path, bytes] of own) {
      ownSums.push({ path, bytes: bytes.length, sha256: await add(path, bytes.length, [bytes]) });
    }
    const files = [...ownSums, ...(await addContents(add))];
    const padded = Buffer.alloc(placeholder.length, ' ');
    manifestFor(files).copy(padded);
    const ownSum = { path: MANIFEST_FILE, sha256: createHash('sha256').update(padded).digest('hex') };
    const sums = Buffer.from(sumsText([ownSum, ...files]));
    await add(SUMS_FILE, sums.length, [sums]);
    return padded;
  };
  const manifest = await closing(new Appender(tar), async (file) => {
    const padded = await writeTar((bytes) => {
      file.append(bytes);
      return file.keepUp();
    }, fill);
    await file.finish(new Uint8Array());
    return padded;
  });
  const start = readHead(tar, 8192).indexOf(placeholder.subarray(0, 64));
  await pipeline([manifest], createWriteStream(tar, { flags: 'r+', start }));
  return datasets;
}

async function addFiles(
  { files }: Contents,
  { holders, trimmed, copies }: Relinking,
  add: AddMember,
  { scratch }: StagedOutput,
  context: Context,
): Promise<FileSum[]> {
  const sums: FileSum[] = [];
  const compacted = join(scratch, 'lmdb');
  const held = new Set(holders.map(({ path }) => path));
  let total = files.entries().reduce((sum, [path, source]) => sum + (held.has(path) ? 0 : statSync(source).size), 0);
  let done = 0;
  async function* read(path: string): AsyncGenerator<Buffer> {
    for await (const chunk of createReadStream(path, { highWaterMark: CHUNK_BYTES }) as AsyncIterable<Buffer>) {
      context.signal.throwIfAborted();
      context.progress({ stage: 'Packing', done: (done += chunk.length), total, unit: 'bytes' });
      yield chunk;
    }
  }
  const dbs: PackedDbs = new Map();
  for (const { path, fingerprint } of copies) if (fingerprint) dbs.set(path, { fingerprint, isTrimmed: false });
  const copied = new Map(copies.map((copy) => [posix.join(copy.path, DATASET_FILE), copy]));
  for (const [path, source] of files) {
    if (held.has(path) || copied.has(path)) continue;
    const isLmdb = basename(source) === LMDB_DATA_FILE;
    const packed = isLmdb ? join(compacted, LMDB_DATA_FILE) : source;
    if (isLmdb) {
      removeTree(compacted);
      mkdirSync(compacted);
      await compactLmdb(source, compacted, context);
      const fingerprint = fingerprintOf(dirname(source), MOST_BYTES_READ, new Map([[source, packed]]));
      dbs.set(posix.dirname(path), { fingerprint, isTrimmed: trimmed.has(posix.dirname(path)) });
    }
    const bytes = statSync(packed).size;
    total += bytes - statSync(source).size;
    sums.push({ path, bytes, sha256: await add(path, bytes, read(packed)) });
  }
  // These come last, since they hold the fingerprints of the compacted DBs.
  const fingerprints = new Map(Array.from(dbs, ([path, { fingerprint }]) => [path, fingerprint]));
  for (const holder of holders) {
    const bytes = relinked(holder, files.get(holder.path) as string, dbs);
    if (holder.kind === 'plan' && copies.length > 0) {
      writeFileSync(join(scratch, 'plan'), bytes);
      fingerprints.set(holder.path, fingerprintOf(join(scratch, 'plan')));
    }
    sums.push({ path: holder.path, bytes: bytes.length, sha256: await add(holder.path, bytes.length, [bytes]) });
  }
  // A dataset in turn holds those of what is attached.
  for (const [path, copy] of copied) {
    await refreshAttachments(copy, fingerprints);
    const source = files.get(path) as string;
    const bytes = statSync(source).size;
    sums.push({ path, bytes, sha256: await add(path, bytes, read(source)) });
  }
  return sums;
}
