import { BadItems, type SkippedItem } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { sizeOnDisk } from '../../storage/files.ts';
import { readProvenance } from '../../storage/provenance.ts';
import { SeenIds } from '../ids.ts';
import { readVectors } from '../read-vectors.ts';
import { openVectorSources, sharedModel, totalCount } from '../sources/formats.ts';
import type { SourceOptions, VectorSource } from '../sources/source.ts';
import { isStore } from './vector-store.ts';
import { storeOutput, withStoreWriter } from './write-store.ts';

export interface ImportOptions extends SourceOptions {
  files: string[];
  out: string;
  ids?: string;
  append?: boolean;
  allowOverwrite?: boolean;
  skipBad?: boolean;
  force: boolean;
  threads?: number;
}

export interface ImportedStore {
  path: string;
  count: number;
  dim: number;
  overwritten: number;
  bytes: number;
  skipped: SkippedItem[];
}

export async function importVectors(options: ImportOptions, context: Context): Promise<ImportedStore> {
  return writeStore(await openVectorSources(options.files, { ...options, except: options.ids }), options, context);
}

export async function writeStore(
  sources: VectorSource[],
  options: ImportOptions,
  context: Context,
): Promise<ImportedStore> {
  const { files, out, ids: idsFile, allowOverwrite = false, threads } = options;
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

  const counts = await writeOutput(spec, context, ({ path: folder }) =>
    withStoreWriter(folder, dim, allowOverwrite, async (writer) => {
      const earlier = appends ? await openVectorSources([out]) : [];
      if (appends && earlier[0].dim !== dim) {
        const reason = `its vectors have ${dim} dimensions, but those of the store have ${earlier[0].dim}`;
        throw new BoxwoodError('dimension-mismatch', reason, { path: paths[0] });
      }
      const all = [...earlier, ...sources];
      const [total, seen] = [totalCount(all), new SeenIds()];
      const reading = {
        dtype: 'float16',
        allowDuplicates: allowOverwrite,
        withMetadata: true,
        bad,
        context,
        threads,
      } as const;
      for (const part of appends ? [earlier, sources] : [sources]) {
        const after = appends ? { seen, count: writer.count } : undefined;
        for await (const block of readVectors(part, {
          ...reading,
          after,
          idsFile: part === sources ? idsFile : undefined,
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
      bad.requireSome(writer.count, 'vector', { path: files[0] });
      const numbered = idsFile === undefined && bad.skipped.length === 0 && !all.some(({ hasIds }) => hasIds);
      const before = appends ? (readProvenance(out)?.sources ?? []) : [];
      writer.finish([...before, ...paths], { numbered, model: sharedModel(all) });
      return { count: writer.count, overwritten: writer.overwritten };
    }),
  );
  return { path: out, ...counts, dim, bytes: sizeOnDisk(out), skipped: bad.skipped };
}
