import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { isFile, realPath, sizeOnDisk } from '../../base/files.ts';
import { histogramOf, type Histogram } from '../../base/histogram.ts';
import type { PassedOver } from '../../base/passed-over.ts';
import { threadCount, withEarlyThreads } from '../../base/threads/pool.ts';
import { stringifyPythonJson, type PyValue } from '../../formats/json/python-json.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { writeProvenance } from '../../storage/provenance.ts';
import { attachOutput } from '../datasets/attachments.ts';
import { isDataset } from '../datasets/dataset-file.ts';
import { madeFrom } from '../datasets/keying.ts';
import type { MadeFrom } from '../datasets/made-from.ts';
import { attachedKeys } from '../images/attached-keys.ts';
import { readDetector } from '../images/detector-file.ts';
import { ImageDb } from '../images/image-db.ts';
import type { MatchCounts } from '../images/match-ways.ts';
import { readSourceNames } from '../images/source-names.ts';
import type { TextBuildOptions } from './build-options.ts';
import { encodeTexts } from './encode.ts';
import { gatherTexts, type GatherJob } from './gather-texts.ts';
import type { ImageNaming } from './image-resolver.ts';
import { vocabularyMeta } from './meta.ts';
import { recognizeDataset } from './sources/dataset.ts';
import { recognizeFile } from './sources/formats.ts';
import { annotationsAt } from './sources/in-folder.ts';
import type { RecognizedFile } from './sources/source.ts';
import { chosenPrefix } from './sources/split-prefix.ts';
import { Spool } from './spool.ts';
import type { TextTask } from './tasks.ts';
import type { TextDbOptions } from './text-db.ts';
import { createTokenizer, loadTokenizerSpec } from './tokenizers/load.ts';

/** From here on, threads are sure to be needed. */
const LARGE_FILE_BYTES = 4 << 20;
const MOST_EARLY_THREADS = 4;

export interface TextBuildResult {
  path: string;
  count: number;
  task: TextTask;
  tokens: Histogram;
  bytes: number;
  /** The image DB variant against which names were resolved. */
  images?: string;
  /** With an image DB: how many images were found in each way. */
  matched?: MatchCounts;
  /** The images whose names would have had the same key as another. */
  renamed: number;
  skipped: SkippedItem[];
  passedOver: PassedOver[];
}

export async function buildTextDb(given: TextBuildOptions, context: Context): Promise<TextBuildResult> {
  const dataset = isDataset(given.files[0]) ? await recognizeDataset(given.files[0], given) : undefined;
  const files: string[] = [];
  for (const path of given.files) files.push(...(dataset ? [path] : await annotationsAt(path, given, context)));
  const options = { ...given, files, sampleRows: dataset?.rows };
  const keying = { idsAre: 'text', modality: 'text', where: given.where, top: given.top } as const;
  const origin = dataset && { file: dataset.file, samples: madeFrom(files[0], keying, dataset.rows) };
  const { out, tokenizer, images, answers, force } = options;
  const { confTh, minBb, maxBb, numBb, keepAll, compress } = options;
  if (!images && (keepAll || compress || (confTh ?? minBb ?? maxBb ?? numBb) !== undefined)) {
    context.warn("The flags that choose an image DB's variant have no effect without --images");
  }
  const sources = [...files, tokenizer, ...(images ? [images] : []), ...(answers ? [answers] : [])];
  const output = { path: out, force, sources, folder: LAYOUTS.textDb };
  const built = await writeOutput(output, context, async (staged) => {
    const spool = new Spool(join(staged.scratch, 'spool'));
    let db: ImageDb | undefined;
    try {
      db = images ? new ImageDb(images, options) : undefined;
      const threads = threadCount(options.threads);
      const isLarge = files.some((path) => isFile(path) && sizeOnDisk(path) > LARGE_FILE_BYTES);
      return await withEarlyThreads(
        encodeTexts,
        isLarge && threads > 1 ? Math.min(threads, MOST_EARLY_THREADS) : 0,
        (early) => fillFolder({ folder: staged.path, spool, early, db }, options, origin, context),
      );
    } finally {
      db?.close();
      spool.close();
    }
  });
  if (dataset) await attachOutput(files[0], { ...keying, kind: 'text-db', path: out, rows: dataset.rows }, context);
  return { path: out, ...built, bytes: sizeOnDisk(out) };
}

async function fillFolder(
  parts: Pick<GatherJob, 'folder' | 'spool' | 'early' | 'db'>,
  options: TextBuildOptions,
  dataset: { file: RecognizedFile; samples: MadeFrom } | undefined,
  context: Context,
): Promise<Omit<TextBuildResult, 'path' | 'bytes'>> {
  const { folder, db } = parts;
  const { answers, split, prefix, idField, textField, imageField, targetField, perImage } = options;
  const files = dataset ? [dataset.file] : await recognizeFiles(options, context);
  const [{ format }] = files;
  const choosesSplit = files.some((file) => file.hasSplits);
  const attached = db && dataset && prefix === undefined && (await attachedKeys(db.path));
  const isOwn = attached && realPath(attached.samples.dataset) === realPath(dataset.samples.dataset);
  const photoNames = isOwn ? attached.photoNames : undefined;
  const isExtracted = db && readDetector(db.path) !== undefined;
  const naming: ImageNaming = {
    prefix: chosenPrefix(files, options, context),
    imageDb: db && { path: db.path, keys: db.keys(), names: readSourceNames(db.path), isExtracted, photoNames },
  };
  const tokenizer = await loadTokenizerSpec(options.tokenizer, context);
  const vocabulary = at({ path: options.tokenizer }, () => vocabularyMeta(createTokenizer(tokenizer)));
  const job = { ...parts, files, tokenizer, options };
  const { writer, source, badItems, passedOver, claims, renamed } = await gatherTexts(job, naming, context);
  const { count, lengths } = writer;
  badItems.requireSome(count, choosesSplit && split ? `text of the split "${split}"` : 'text', {
    path: options.files[0],
  });

  const { task } = format;
  // Some of UNITER's trainers read the vocabulary's name as `toker`, and others as `bert`.
  const toker = options.tokenizer;
  const command = { annotations: options.files, output: options.out, task, toker, bert: toker };
  await writer.finish(new Map<string, PyValue>([...Object.entries(command), ...vocabulary]), context);
  for (const [name, content] of source.sideFiles?.((id) => writer.has(id)) ?? []) {
    writeFileSync(join(folder, name), stringifyPythonJson(content));
  }
  const images = naming.imageDb?.path;
  writeProvenance<TextDbOptions>(folder, {
    kind: 'text-db',
    sources: options.files,
    options: {
      task,
      tokenizer: options.tokenizer,
      images,
      split,
      prefix,
      answers,
      idField,
      textField,
      imageField,
      targetField,
      perImage,
      encoding: context.encoding,
      samples: dataset?.samples,
    },
  });
  return {
    count,
    task,
    tokens: histogramOf(lengths),
    images,
    matched: db && claims.counts,
    renamed,
    skipped: badItems.skipped,
    passedOver: passedOver.entries,
  };
}

/** One DB holds one layout. */
async function recognizeFiles(options: TextBuildOptions, context: Context): Promise<RecognizedFile[]> {
  const recognized: RecognizedFile[] = [];
  for (const path of options.files) {
    const file = await recognizeFile(path, options, context);
    const [first = file] = recognized;
    if (file.format !== first.format) {
      throw new BoxwoodError('bad-value', `it holds ${file.title}, but ${first.path} holds ${first.title}`, { path });
    }
    if (file.problem) throw toBoxwoodError(file.problem, { path });
    recognized.push(file);
  }
  return recognized;
}
