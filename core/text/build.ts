import { join } from 'node:path';
import { BadItems, type SkippedItem } from '../base/bad-items.ts';
import type { Context } from '../base/context.ts';
import { at, BoxwoodError } from '../base/errors.ts';
import { histogramOf, type Histogram } from '../base/histogram.ts';
import type { PyValue } from '../formats/python-json.ts';
import { ImageDb } from '../images/image-db.ts';
import type { VariantChoice } from '../images/variants.ts';
import { mapInWorkers } from '../parallel/pool.ts';
import { writeOutput } from '../storage/atomic-output.ts';
import { sizeOnDisk } from '../storage/files.ts';
import { writeProvenance } from '../storage/provenance.ts';
import { encodeTexts, type EncodeSettings } from './encode.ts';
import { cocoPrefix, type ImageNaming } from './image-resolver.ts';
import { vocabularyMeta } from './meta.ts';
import { LENGTHS_FILE } from './side-files.ts';
import { recognizeFile, type RecognizedFile } from './sources/formats.ts';
import { Spool } from './spool.ts';
import type { TextTask } from './tasks.ts';
import type { TextDbOptions } from './text-db.ts';
import { createTokenizer, loadTokenizerSpec } from './tokenizers/load.ts';
import { TextDbWriter } from './write-text-db.ts';

export interface TextBuildOptions extends VariantChoice {
  files: string[];
  out: string;
  tokenizer: string;
  task?: TextTask;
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
}

export async function buildTextDb(options: TextBuildOptions, context: Context): Promise<TextBuildResult> {
  const { files, out, tokenizer, images, answers, force } = options;
  const sources = [...files, tokenizer, ...(images ? [images] : []), ...(answers ? [answers] : [])];
  const output = { path: out, force, sources, folderMarkers: [LENGTHS_FILE] };
  const built = await writeOutput(output, context, async (staged) => {
    const spool = new Spool(join(staged.scratch, 'spool'));
    try {
      return await fillFolder(staged.path, spool, options, context);
    } finally {
      spool.close();
    }
  });
  return { path: out, ...built, bytes: sizeOnDisk(out) };
}

async function fillFolder(
  folder: string,
  spool: Spool,
  options: TextBuildOptions,
  context: Context,
): Promise<Omit<TextBuildResult, 'path' | 'bytes'>> {
  const { answers, skipBad, threads, split, prefix } = options;
  const files = await recognizeFiles(options, context);
  const [{ format }] = files;
  const naming = imageNaming(options);
  const tokenizer = await loadTokenizerSpec(options.tokenizer, context);
  const vocabulary = at({ path: options.tokenizer }, () => vocabularyMeta(createTokenizer(tokenizer)));
  const imagesAreNamed = Boolean(naming.prefix ?? naming.imageDb);
  const { setup, total, batches } = await format.open(files, { answers, imagesAreNamed, spool }, context);

  const badItems = new BadItems(skipBad);
  const writer = new TextDbWriter(folder, spool);
  const { lengths } = writer;
  const settings: EncodeSettings = { format: format.name, sourceSetup: setup, tokenizer, naming, skipBad };
  for await (const batch of mapInWorkers(encodeTexts, settings, batches, { threads, signal: context.signal })) {
    for (const key of writer.add(batch)) {
      badItems.report(
        new BoxwoodError('duplicate-key', 'duplicate id; an earlier text has it too', { path: batch.path, key }),
      );
    }
    for (const error of batch.errors) badItems.report(BoxwoodError.fromData(error));
    context.progress({ stage: 'Tokenising', done: lengths.length + badItems.skipped.length, total, unit: 'texts' });
  }
  badItems.requireSome(lengths.length, 'text', { path: options.files[0] });

  const { task } = format;
  const command = { annotations: options.files, output: options.out, task, toker: options.tokenizer };
  await writer.finish(new Map<string, PyValue>([...Object.entries(command), ...vocabulary]), context);
  const images = naming.imageDb?.path;
  writeProvenance<TextDbOptions>(folder, {
    kind: 'text-db',
    sources: options.files,
    options: { task, tokenizer: options.tokenizer, images, split, prefix, answers },
  });
  return { count: lengths.length, task, tokens: histogramOf(lengths), images, skipped: badItems.skipped };
}

/** One DB holds one layout. */
async function recognizeFiles({ files, task }: TextBuildOptions, context: Context): Promise<RecognizedFile[]> {
  const recognized: RecognizedFile[] = [];
  for (const path of files) {
    const file = await recognizeFile(path, context);
    const [first = file] = recognized;
    if (task && file.format.task !== task) {
      throw new BoxwoodError('bad-value', `it holds ${file.title}, but --task is ${task}`, { path });
    }
    if (file.format !== first.format) {
      throw new BoxwoodError('bad-value', `it holds ${file.title}, but ${first.path} holds ${first.title}`, { path });
    }
    recognized.push(file);
  }
  return recognized;
}

function imageNaming(options: TextBuildOptions): ImageNaming {
  const prefix = options.prefix ?? (options.split && cocoPrefix(options.split));
  if (!options.images) return { prefix };
  const db = new ImageDb(options.images, options);
  try {
    return { prefix, imageDb: { path: db.path, keys: db.keys() } };
  } finally {
    db.close();
  }
}
