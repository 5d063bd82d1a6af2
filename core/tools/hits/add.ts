// `index add`, which also takes texts and photos. Their vectors go into a store, for hits and rebuilds to read.
import { existsSync, readdirSync, rmdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BadItems } from '../../base/bad-items.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { removeTree } from '../../base/files.ts';
import type { Modality } from '../../compute/models/embedder.ts';
import type { DeviceChoice } from '../../compute/vectors/hits.ts';
import { datasetBehind } from '../../data/datasets/back-links.ts';
import { addToIndex, ownFolder, type Addition, type Joined } from '../../data/indexes/change.ts';
import { modelFor } from '../../data/indexes/embed-query.ts';
import type { FeedPart } from '../../data/indexes/feed.ts';
import { knownModel } from '../../data/indexes/models.ts';
import { removedIdsOf, type IndexProvenance } from '../../data/indexes/sources.ts';
import { addedFolderOf } from '../../storage/layouts.ts';
import { SeenIds } from '../../storage/seen-ids.ts';
import { embedItems } from '../embedding/embed.ts';
import { givenItems, type ItemChoice } from '../embedding/given-items.ts';
import { modalityAt } from '../embedding/given-kind.ts';
import type { Item } from '../embedding/items.ts';

const BATCH_SIZE = 32;

export interface AddOptions extends ItemChoice {
  index: string;
  model?: string;
  device: DeviceChoice;
  threads?: number;
}

type Added = Addition & { store?: string };

export async function addSources(part: FeedPart, options: AddOptions, context: Context): Promise<Added> {
  const dataset = await datasetBehind(ownFolder(options.index).folder, { warn() {} });
  const added = await addAny(part, options, context);
  // Only the user knows whether the new ids name the same things as the dataset's.
  if (dataset !== undefined)
    context.warn(`Hits come without the samples of ${dataset} until you run "boxwood dataset attach" for the index`);
  return added;
}

async function addAny(part: FeedPart, options: AddOptions, context: Context): Promise<Added> {
  const modalities: (Modality | undefined)[] = [];
  for (const source of part.sources) modalities.push(await modalityAt(source, { ...part, ...options }, context));
  const [modality] = modalities;
  const odd = modalities.findIndex((each) => each !== modality);
  if (odd >= 0) {
    const reason = `it does not hold ${modality ? `${modality === 'text' ? 'texts' : 'photos'}` : 'vectors'}, as the first source does; add it on its own`;
    throw new BoxwoodError('usage', reason, { path: part.sources[odd] });
  }
  const unfit = modality
    ? { '--ids': part.ids, '--column': part.column, '--id-column': part.idColumn, '--pool': part.pool }
    : { '--model': options.model, '--id-field': options.idField };
  const [flag] = Object.entries(unfit).find(([, value]) => value !== undefined) ?? [];
  if (flag) throw new BoxwoodError('usage', `${flag} applies only to ${modality ? 'vectors' : 'texts and photos'}`);
  if (!modality) return addToIndex(options.index, part, options.threads, context);

  const bad = new BadItems(part.skipBad ?? false);
  let store: string | undefined;
  const embed = async (joined: Joined): Promise<FeedPart> => {
    const { location, provenance } = joined.index;
    const [path, facts] = [location.folder as string, provenance?.options];
    if (facts?.pool && (options.model === undefined || knownModel(facts)?.regions)) {
      const hint = 'Run "boxwood images extract" on the photos, and add the image DB.';
      throw new BoxwoodError('usage', "this index is of a detector's regions", { path }, { hint });
    }
    const { name, pooling } = modelFor({ ...options, mixModels: part.mixModels }, { ...facts, path });
    const items = await newItems(part, { ...options, modality }, joined, bad, context);
    const [out, { sources, skipBad = false, mixModels }] = [nextStore(path, provenance?.sources ?? []), part];
    const how = { model: name, pooling, device: options.device, threads: options.threads, batchSize: BATCH_SIZE };
    await embedItems(
      { modality, items, passedOver: [], bad, sources },
      { ...how, source: sources[0], out, skipBad, force: false, blocksOnly: false },
      context,
    );
    return { sources: [(store = out)], mixModels };
  };
  try {
    return { ...(await addToIndex(options.index, embed, options.threads, context)), skipped: bad.skipped, store };
  } catch (error) {
    if (store) discard(store, options.index);
    throw error;
  }
}

/** Only what the index lacks is embedded. */
async function newItems(
  { sources, skipBad }: FeedPart,
  choice: ItemChoice & { modality: Modality },
  { has, nextNumber, index }: Joined,
  bad: BadItems,
  context: Context,
): Promise<Item[]> {
  const [all, seen] = [[] as Item[], new SeenIds()];
  const provenance = index.provenance as IndexProvenance;
  const removed = removedIdsOf(provenance);
  let next: number | undefined;
  for (const path of sources) {
    const { items, isNumbered } = await givenItems(path, choice, bad, context);
    if (isNumbered) next ??= await nextNumber();
    for (const item of items) {
      const id = isNumbered ? String((next as number)++) : item.id;
      // Catching up with a folder that has grown must not bring back what was removed.
      const isLeftOut = skipBad && removed?.has(id, [0, removed.count]);
      if (!has(id) && !isLeftOut && seen.add(id)) all.push({ ...item, id });
      else {
        const reason = has(id)
          ? 'the index has this id already'
          : isLeftOut
            ? 'it was removed from the index'
            : 'this id occurs twice';
        bad.report(
          new BoxwoodError('duplicate-key', reason, { path, key: id }, { hint: '--skip-bad adds only the others.' }),
        );
      }
    }
  }
  return all;
}

/** A store that is gone keeps its place, or the index would take the new one for it. */
function nextStore(index: string, recorded: string[]): string {
  for (let number = 1; ; number++) {
    const store = join(addedFolderOf(index), String(number));
    if (!existsSync(store) && !recorded.includes(store)) return store;
  }
}

/** Unless the failure came so late that the index names it already. */
function discard(store: string, index: string): void {
  if (ownFolder(index).provenance.sources.includes(store)) return;
  removeTree(store, dirname(index));
  if (readdirSync(dirname(store)).length === 0) rmdirSync(dirname(store));
}
