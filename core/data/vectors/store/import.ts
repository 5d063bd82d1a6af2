import { BadItems, type SkippedItem } from '../../../base/bad-items.ts';
import { closing } from '../../../base/closing.ts';
import type { Context } from '../../../base/context.ts';
import { BoxwoodError } from '../../../base/errors.ts';
import { isFile, sizeOnDisk } from '../../../base/files.ts';
import { PassedOverList, type PassedOver } from '../../../base/passed-over.ts';
import { writeOutput, type OutputChoice } from '../../../storage/atomic-output.ts';
import { SeenIds } from '../../../storage/seen-ids.ts';
import { resolveProvenance } from '../../../storage/provenance.ts';
import { warnOfDropped } from '../dropped.ts';
import { readVectors } from '../read-vectors.ts';
import { modelOfAll } from '../same-model.ts';
import { openVectorSources, totalCount } from '../sources/formats.ts';
import type { SourceOptions, VectorSource } from '../sources/source.ts';
import { IDS_SUFFIX } from './ids-beside.ts';
import { isStore, type StoreFacts } from './vector-store.ts';
import { storeOutput, StoreWriter } from './write-store.ts';

export interface ImportOptions extends SourceOptions, OutputChoice {
  files: string[];
  ids?: string;
  append?: boolean;
  allowOverwrite?: boolean;
  mixModels?: boolean;
  skipBad?: boolean;
  threads?: number;
}

export interface ImportedStore {
  path: string;
  count: number;
  dim: number;
  overwritten: number;
  bytes: number;
  skipped: SkippedItem[];
  passedOver: PassedOver[];
}

export async function importVectors(options: ImportOptions, context: Context): Promise<ImportedStore> {
  // `writeStore` compares the models, with that of a store that is added to.
  const sources = await openVectorSources(options.files, { ...options, except: options.ids, mixModels: true });
  const unnamed = sources.find(({ path, hasIds }) => !hasIds && isFile(path + IDS_SUFFIX));
  if (unnamed && options.ids === undefined && options.idColumn === undefined)
    context.warn(`${unnamed.path}${IDS_SUFFIX} is not read, so rows are numbered; --ids reads it`);
  return writeStore(sources, options, context);
}

export async function writeStore(
  sources: VectorSource[],
  options: ImportOptions,
  context: Context,
): Promise<ImportedStore> {
  const { files, out, ids: idsFile, threads } = options;
  // A row's number may equal an id by chance, which is no reason to replace that vector.
  const allowOverwrite =
    options.allowOverwrite === true && (idsFile !== undefined || sources.some(({ hasIds }) => hasIds));
  const [{ dim }] = sources;
  const isStoreAlready = isStore(out);
  if (isStoreAlready && !options.force && !options.append) {
    throw new BoxwoodError('output-exists', 'already exists; --force replaces it, and --append adds to it', {
      path: out,
    });
  }
  const appends = isStoreAlready && options.append === true;
  const paths = sources.map(({ path }) => path);
  const spec = storeOutput(out, options.force || appends, paths.concat(idsFile ?? []));
  const bad = new BadItems(options.skipBad ?? false);
  const passedOver = new PassedOverList();
  warnOfDropped(sources, true, context);

  const counts = await writeOutput(spec, context, ({ path: folder }) =>
    closing(new StoreWriter(folder, dim, allowOverwrite), async (writer) => {
      const earlier = appends ? await openVectorSources([out]) : [];
      if (appends && earlier[0].dim !== dim) {
        const reason = `its vectors have ${dim} dimensions, but those of the store have ${earlier[0].dim}`;
        throw new BoxwoodError('dimension-mismatch', reason, { path: paths[0] });
      }
      const all = [...earlier, ...sources];
      const origin = originOf(all, options.mixModels, context);
      const before = appends ? resolveProvenance<StoreFacts>(out) : undefined;
      let nextNumber = 0;
      const [total, seen] = [totalCount(all), new SeenIds()];
      const reading = {
        dtype: 'float16',
        allowDuplicates: allowOverwrite,
        withMetadata: true,
        bad,
        passedOver,
        context,
        threads,
      } as const;
      for (const part of appends ? [earlier, sources] : [sources]) {
        const after = appends ? { seen, count: nextNumber } : undefined;
        for await (const block of readVectors(part, {
          ...reading,
          after,
          idsFile: part === sources ? idsFile : undefined,
          onEnd: (rows) => (nextNumber += part === earlier ? (before?.options.nextNumber ?? rows) : rows),
        })) {
          writer.add(block);
          context.progress({
            stage: 'Storing vectors',
            done: writer.count + writer.overwritten,
            total,
            unit: 'vectors',
          });
        }
      }
      seen.close();
      bad.requireSome(writer.count, 'vector', { path: files[0] });
      const numbered = idsFile === undefined && bad.skipped.length === 0 && !all.some(({ hasIds }) => hasIds);
      const hasGaps = nextNumber > writer.count + writer.overwritten;
      const facts = { numbered, ...origin, nextNumber: hasGaps ? nextNumber - writer.overwritten : undefined };
      const carried = before?.links.carried([before.sources, before.options]);
      await writer.finish([...(before?.sources ?? []), ...paths], facts, context, carried);
      return { count: writer.count, overwritten: writer.overwritten };
    }),
  );
  return { path: out, ...counts, dim, bytes: sizeOnDisk(out), skipped: bad.skipped, passedOver: passedOver.entries };
}

/** A model that made only some rows is not the store's, but still keeps those of other models out. */
function originOf(
  sources: VectorSource[],
  mixModels: boolean | undefined,
  context: Context,
): Pick<StoreFacts, 'model' | 'partialModel'> {
  const model = modelOfAll(sources, mixModels, context);
  const unknown = sources.find((source) => !source.model);
  if (!model || !unknown) return { model };
  context.warn(
    `${unknown.path}: it is not known whether ${model.name} made all these vectors, as it did the others. The store now names no model; to search by text, give --model`,
  );
  return { partialModel: model };
}
