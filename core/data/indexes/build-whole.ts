// A build by one process, from start to end.
import { join } from 'node:path';
import { closing } from '../../base/closing.ts';
import type { FloatType } from '../../formats/arrays/ndarray.ts';
import { exactFactory, ExactWriter } from '../../formats/faiss/exact-file.ts';
import { backendMetric } from '../../formats/faiss/metric.ts';
import { writeOutput, type OutputSpec } from '../../storage/atomic-output.ts';
import type { Ids } from '../../storage/ids.ts';
import { LAYOUTS } from '../../storage/layouts.ts';
import { INDEX_FILE } from '../index-files/locate.ts';
import { addVectors, createIndex, finishIndex, sealBuild, trainIndex, type Build } from './build-steps.ts';
import { exactType, isExactRequest } from './choose.ts';
import { chooseIndex } from './contest.ts';
import type { Feed } from './feed.ts';
import { storeIds, type BuiltIndex } from './index-folder.ts';
import { countOf } from './survey.ts';

export function outputSpecOf({ feed, out, force }: Build): OutputSpec {
  return { path: out, force, sources: feed.paths, folder: LAYOUTS.index };
}

export function writeIndexFolder<T>(build: Build, fill: (folder: string) => Promise<T>): Promise<T> {
  return writeOutput(outputSpecOf(build), build.feed.settings.context, ({ path }) => fill(path));
}

export function buildWhole(build: Build): Promise<BuiltIndex> {
  const { feed, request, work } = build;
  return writeIndexFolder(build, async (folder) => {
    if (isExactRequest(request)) return buildExact(build, exactType(feed), folder);
    const expected = await countOf(feed);
    const choice = await chooseIndex(build, expected);
    const { factory, dtype } = choice;
    if (dtype) return buildExact(build, dtype, folder);
    return closing(await createIndex(build, factory), async (index) => {
      const trained = await trainIndex(build, index, choice, expected, folder);
      // FAISS's own adds depend on the thread count, and an NSG graph takes only one.
      const adding = build.key === undefined ? work : { ...work, threads: 1 };
      await addVectors(index, feed, trained.labels, adding, factory.includes('NSG') ? expected : undefined);
      return finishIndex(build, index, trained, folder);
    });
  });
}

function buildExact(build: Build, dtype: FloatType, folder: string): Promise<BuiltIndex> {
  const { feed, metric } = build;
  const layout = { dtype, dim: feed.dim, metric: backendMetric(metric) };
  return closing(new ExactWriter(join(folder, INDEX_FILE), layout), async (writer) => {
    const { ids, skipped } = await appendRows(writer, feed, dtype);
    const { idType, labels } = storeIds(folder, ids);
    writer.finish(labels.length, [labels]);
    const factory = exactFactory(dtype, 'IDMap2');
    return sealBuild(build, folder, { count: labels.length, firstId: String(ids[0][0]), skipped, factory, idType });
  });
}

export async function appendRows(
  writer: ExactWriter,
  feed: Feed,
  dtype: FloatType,
): Promise<{ ids: Ids[]; skipped: BuiltIndex['skipped'] }> {
  const { metric, context } = feed.settings;
  const bad = feed.newBadItems();
  const ids: Ids[] = [];
  let count = 0;
  for await (const block of feed.blocks(dtype, bad)) {
    writer.append(metric === 'cosine' ? feed.valuesOf(block) : block.vectors.bytes);
    ids.push(block.ids);
    count += block.ids.length;
    context.progress({ stage: 'Adding vectors', done: count, total: feed.count, unit: 'vectors' });
  }
  bad.requireSome(count, 'vector', { path: feed.parts[0].sources[0] });
  return { ids, skipped: bad.skipped };
}
