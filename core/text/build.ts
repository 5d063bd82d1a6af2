import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Worker } from 'node:worker_threads';
import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../base/errors.ts';
import { histogramOf, type Histogram } from '../base/histogram.ts';
import { PassedOverList, type PassedOver } from '../base/passed-over.ts';
import { stringifyPythonJson, type PyValue } from '../formats/python-json.ts';
import { ImageDb } from '../images/image-db.ts';
import type { VariantChoice } from '../images/variants.ts';
import { mapInWorkers, threadCount, withEarlyThreads } from '../parallel/pool.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { isFile, sizeOnDisk } from '../storage/files.ts';
import { LAYOUTS } from '../storage/layouts.ts';
import { writeProvenance } from '../storage/provenance.ts';
import { encodeTexts, type EncodeSettings } from './encode.ts';
import { cocoPrefix, type ImageNaming } from './image-resolver.ts';
import { vocabularyMeta } from './meta.ts';
import { LENGTHS_FILE } from './side-files.ts';
import { isFlickrTable } from './sources/any-table.ts';
import { recognizeFile, type RecognizedFile } from './sources/formats.ts';
import { annotationsAt } from './sources/in-folder.ts';
import { placeAt, type SourceChoice } from './sources/source.ts';
import { Spool } from './spool.ts';
import { ROW_NUMBER, type TextTask } from './tasks.ts';
import type { TextDbOptions } from './text-db.ts';
import { createTokenizer, loadTokenizerSpec } from './tokenizers/load.ts';
import { TextDbWriter } from './write-text-db.ts';

/** From here on, threads are sure to be needed. */
const LARGE_FILE_BYTES = 4 << 20;
const MOST_EARLY_THREADS = 4;
const ID_HINT = `Name another column with --id-field, or number the rows with --id-field '${ROW_NUMBER}'.`;

export interface TextBuildOptions extends VariantChoice, SourceChoice {
  files: string[];
  out: string;
  tokenizer: string;
  images?: string;
  split?: string;
  prefix?: string;
  answers?: string;
  skipBad: boolean;
  force: boolean;
  threads?: number;
}

export interface TextBuildResult {
  path: string;
  count: number;
  task: TextTask;
  tokens: Histogram;
  bytes: number;
  /** The image DB variant against which names were resolved. */
  images?: string;
  skipped: SkippedItem[];
  passedOver: PassedOver[];
}

export async function buildTextDb(given: TextBuildOptions, context: Context): Promise<TextBuildResult> {
  const files: string[] = [];
  for (const path of given.files) files.push(...(await annotationsAt(path, given, context)));
  const options = { ...given, files };
  const { out, tokenizer, images, answers, force } = options;
  const sources = [...files, tokenizer, ...(images ? [images] : []), ...(answers ? [answers] : [])];
  const output = { path: out, force, sources, folder: LAYOUTS.textDb };
  const built = await writeOutput(output, context, async (staged) => {
    const spool = new Spool(join(staged.scratch, 'spool'));
    try {
      const threads = threadCount(options.threads);
      const isLarge = files.some((path) => isFile(path) && sizeOnDisk(path) > LARGE_FILE_BYTES);
      return await withEarlyThreads(
        encodeTexts,
        isLarge && threads > 1 ? Math.min(threads, MOST_EARLY_THREADS) : 0,
        (early) => fillFolder(staged.path, spool, early, options, context),
      );
    } finally {
      spool.close();
    }
  });
  return { path: out, ...built, bytes: sizeOnDisk(out) };
}

async function fillFolder(
  folder: string,
  spool: Spool,
  early: Worker[],
  options: TextBuildOptions,
  context: Context,
): Promise<Omit<TextBuildResult, 'path' | 'bytes'>> {
  const { answers, skipBad, threads, split, prefix, idField, textField, imageField, targetField } = options;
  const files = await recognizeFiles(options, context);
  const [{ format }] = files;
  const choosesSplit = files.some((file) => file.hasSplits);
  const namesCocoSplit =
    split &&
    !choosesSplit &&
    !isFlickrTable(files[0]) &&
    files[0].mapping?.image !== ROW_NUMBER &&
    /captions|vqa/.test(format.task);
  const naming = imageNaming(prefix ?? (namesCocoSplit ? cocoPrefix(split) : undefined), options);
  const tokenizer = await loadTokenizerSpec(options.tokenizer, context);
  const vocabulary = at({ path: options.tokenizer }, () => vocabularyMeta(createTokenizer(tokenizer)));
  const imagesAreNamed = Boolean(naming.prefix ?? naming.imageDb);
  const passedOver = new PassedOverList();
  const source = await format.open(files, { ...options, imagesAreNamed, spool, passedOver }, context);

  const hint = format.name.endsWith('tables') ? ID_HINT : undefined;
  const badItems = new BadItems(skipBad);
  const writer = new TextDbWriter(folder, spool);
  const settings: EncodeSettings = { format: format.name, sourceSetup: source.setup, tokenizer, naming, skipBad };
  for await (const batch of mapInWorkers(encodeTexts, settings, source.batches, {
    threads,
    early,
    signal: context.signal,
  })) {
    const repeats = writer.add(batch).map(({ item, id }) => {
      const place = { ...placeAt(batch.places, item), key: id };
      return {
        item,
        error: new BoxwoodError('duplicate-key', 'duplicate id; an earlier text has it too', place, { hint }),
      };
    });
    const others = batch.errors.map(({ item, error }) => ({ item, error: BoxwoodError.fromData(error) }));
    for (const { error } of [...repeats, ...others].sort((a, b) => a.item - b.item)) badItems.report(error);
    passedOver.merge(batch.passedOver);
    const done = writer.count + badItems.skipped.length;
    context.progress({ stage: 'Tokenising', done, total: source.total, unit: 'texts' });
  }
  const { count, lengths } = writer;
  badItems.requireSome(count, choosesSplit && split ? `text of the split "${split}"` : 'text', {
    path: options.files[0],
  });

  const { task } = format;
  // Some of UNITER's trainers read the vocabulary's name as `toker`, and others as `bert`.
  const [toker, bert] = [options.tokenizer, options.tokenizer];
  const command = { annotations: options.files, output: options.out, task, toker, bert };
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
    },
  });
  return {
    count,
    task,
    tokens: histogramOf(lengths),
    images,
    skipped: badItems.skipped,
    passedOver: passedOver.entries,
  };
}

/** One DB holds one layout. */
async function recognizeFiles(options: TextBuildOptions, context: Context): Promise<RecognizedFile[]> {
  const { files, task } = options;
  const recognized: RecognizedFile[] = [];
  for (const path of files) {
    const file = await recognizeFile(path, options, context);
    const [first = file] = recognized;
    if (task && file.format.task !== task) {
      throw new BoxwoodError('bad-value', `it holds ${file.title}, but --task is ${task}`, { path });
    }
    if (file.format !== first.format) {
      throw new BoxwoodError('bad-value', `it holds ${file.title}, but ${first.path} holds ${first.title}`, { path });
    }
    if (file.problem) throw toBoxwoodError(file.problem, { path });
    recognized.push(file);
  }
  const [{ format }] = recognized;
  if (!format.takesFields && (options.idField ?? options.textField ?? options.imageField)) {
    context.warn(`--id-field, --text-field and --image-field have no effect on ${format.name}`);
  }
  return recognized;
}

function imageNaming(prefix: string | undefined, options: TextBuildOptions): ImageNaming {
  if (!options.images) return { prefix };
  const db = new ImageDb(options.images, options);
  try {
    return { prefix, imageDb: { path: db.path, keys: db.keys() } };
  } finally {
    db.close();
  }
}
