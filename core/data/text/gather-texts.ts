// Reads and encodes all the texts of a build, so that no two image names share a key.
import type { Worker } from 'node:worker_threads';
import { BadItems } from '../../base/bad-items.ts';
import { closingSync } from '../../base/closing.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { PassedOverList } from '../../base/passed-over.ts';
import { mapInWorkers } from '../../base/threads/pool.ts';
import { toFloat32 } from '../../formats/arrays/array-values.ts';
import type { ImageDb } from '../images/image-db.ts';
import { requireField } from '../images/record.ts';
import type { TextBuildOptions } from './build-options.ts';
import { encodeTexts, type EncodeSettings } from './encode.ts';
import { ImageClaims, type Verdicts } from './image-claims.ts';
import { ImageResolver, type ImageNaming } from './image-resolver.ts';
import type { OpenSource, RecognizedFile, SourceOptions } from './sources/source.ts';
import { placeAt } from '../../formats/tables/table.ts';
import { warnOfUnmetSplits } from './sources/splits.ts';
import type { Spool } from './spool.ts';
import type { TokenizerSpec } from './tokenizers/tokenizer.ts';
import { TextDbWriter } from './write-text-db.ts';

export interface GatherJob {
  folder: string;
  spool: Spool;
  early: Worker[];
  db: ImageDb | undefined;
  files: RecognizedFile[];
  tokenizer: TokenizerSpec;
  options: TextBuildOptions;
}

interface Pass {
  writer: TextDbWriter;
  source: OpenSource<unknown, unknown>;
  badItems: BadItems;
  passedOver: PassedOverList;
  claims: ImageClaims;
}

/** Names are known only once all is read. They seldom meet at a key, so only then are the files read again. */
export async function gatherTexts(
  job: GatherJob,
  naming: ImageNaming,
  context: Context,
): Promise<Pass & { renamed: number }> {
  const settle = ({ claims }: Pass): Verdicts =>
    closingSync(claims, () => (job.db ? claims.refusals() : claims.renames(naming.prefix)));
  const first = await readAll(job, naming, context);
  const verdicts = settle(first);
  if (verdicts.size === 0) return { ...first, renamed: 0 };

  // The second pass would only repeat the warnings of the first.
  const second = await readAll(job, { ...naming, verdicts }, { ...context, warn: () => {} });
  const [unsettled] = settle(second).keys();
  if (unsettled === undefined) return { ...second, renamed: job.db ? 0 : verdicts.size };
  const [key, name] = unsettled.split('\0');
  const reason = `${name} and another image would both have the key ${key}; rename one`;
  throw new BoxwoodError('duplicate-key', reason, { path: job.files[0].path });
}

async function readAll(job: GatherJob, naming: ImageNaming, context: Context): Promise<Pass> {
  const { folder, spool, early, db, files, tokenizer, options } = job;
  const [{ format }] = files;
  const { skipBad, threads } = options;
  const imagesAreNamed = Boolean(naming.prefix ?? naming.imageDb);
  const passedOver = new PassedOverList();
  const storedBoxes = db && boxReader(db, naming);
  const source = await format.open(files, { ...options, imagesAreNamed, storedBoxes, spool, passedOver }, context);

  const hint = format.duplicateHint;
  const badItems = new BadItems(skipBad);
  const claims = new ImageClaims();
  const splitsMet = new Set<string>();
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
    claims.add(batch.claims);
    batch.splitsMet?.forEach((name) => splitsMet.add(name));
    const done = writer.count + badItems.skipped.length;
    context.progress({ stage: 'Tokenising', done, total: source.total, unit: 'texts' });
  }
  if (options.split) warnOfUnmetSplits(options.split, splitsMet, context);
  return { writer, source, badItems, passedOver, claims };
}

function boxReader(db: ImageDb, naming: ImageNaming): SourceOptions['storedBoxes'] {
  let resolver: ImageResolver | undefined;
  return (image) => {
    let key: string;
    try {
      key = (resolver ??= new ImageResolver(naming)).resolve(image);
    } catch {
      return undefined; // Each of its texts meets the same error, and reports it.
    }
    return toFloat32(requireField(db.read(key, ['norm_bb']), 'norm_bb'));
  };
}
