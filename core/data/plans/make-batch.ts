import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { checkpoint, type Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { arrayToJson, type ArrayJson } from '../../formats/arrays/array-values.ts';
import { elementCount } from '../../formats/arrays/ndarray.ts';
import { encodeNpz } from '../../formats/arrays/npz.ts';
import { writeOutput } from '../../storage/atomic-output.ts';
import { checkShapes, requireField } from '../images/record.ts';
import { META_FILE } from '../text/side-files.ts';
import { boxesIn, collate, type Regions, type Row } from './collate.ts';
import { withDatasets, withPlanDatasets } from './datasets.ts';
import type { GatherName } from './gather-index.ts';
import { missingImage, type Dataset } from './item-lengths.ts';
import { overBudget, planFaults, stalePlan } from './plan-faults.ts';
import { batchOf, databasesOf, epochOf, readPlan, type Plan, type PlanOptions } from './plan-file.ts';
import { followPlanLinks } from './plan-links.ts';
import { paddedRows, type BatchRow } from './preview.ts';
import { checkTargetChoice, collateTargets, type Target, type TargetChoice } from './targets.ts';

/** As JSON, a real batch's features would be hundreds of megabytes. */
const MOST_VALUES_PRINTED = 1 << 20;

export interface BatchChoice {
  plan: string;
  number: number;
  epoch?: number;
  images?: string[];
}

export interface BatchLayout {
  number: number;
  /** In its epoch. */
  batches: number;
  ids: string[];
  /** With CLS and SEP. A paired NLVR2 text has two. */
  rows: (BatchRow & { id: string; dataset: number; images: string[] })[];
}

export interface BatchResult extends BatchLayout {
  tensors: Record<string, Omit<ArrayJson, 'data'> & Partial<ArrayJson>>;
  file?: string;
}

export async function makeBatch(
  request: BatchChoice & TargetChoice & { gather: GatherName; out?: string; force: boolean },
  context: Context,
): Promise<BatchResult> {
  const { out, force } = request;
  checkTargetChoice(request);
  const { layout, rows, targets } = await loadBatch(request, context);
  const arrays = collate(rows, request.gather);
  if (request.targets) arrays.set('targets', collateTargets(targets, request));
  if (!arrays.has('img_feat')) {
    context.warn('The plan names no image DB, so img_feat and img_pos_feat are left out; give --images DIR');
  }
  if (out) {
    const output = { path: out, force, sources: [request.plan] };
    await writeOutput(output, context, ({ path }) => writeFileSync(path, encodeNpz(arrays, false)));
  }
  const tensors = Array.from(arrays, ([name, array]) => {
    const { dtype, shape } = array;
    return [name, out || elementCount(shape) > MOST_VALUES_PRINTED ? { dtype, shape } : arrayToJson(array)] as const;
  });
  return { ...layout, tensors: Object.fromEntries(tensors), file: out };
}

function loadBatch(
  choice: BatchChoice,
  context: Context,
): Promise<{ layout: BatchLayout; rows: Row[]; targets: Target[] }> {
  const plan = readPlan(choice.plan);
  const { number } = choice;
  const epoch = at({ path: choice.plan }, () => epochOf(plan, choice.epoch));
  const { ids, datasets: positions } = at({ path: choice.plan }, () => batchOf(epoch, number));
  return withFittingDatasets(plan, choice, context, async (datasets) => {
    let longest = 0;
    const rows: Row[] = [];
    const targets: Target[] = [];
    const labels: Omit<BatchLayout['rows'][number], 'padding'>[] = [];
    for (const [place, id] of ids.entries()) {
      const dataset = positions?.[place] ?? 0;
      const { listing, lengths, path } = datasets[dataset].text;
      const listed = listing.indexOf(id);
      if (listed < 0) throw stalePlan(choice.plan, { id, detail: `${path} does not list this text` });
      const own = rowsOf(datasets[dataset], id, plan.options);
      targets.push({ value: datasets[dataset].text.read(id).target, place: { path, key: id } });
      longest = Math.max(
        longest,
        own.reduce((sum, row) => sum + lengths[listed] + boxesIn(row), 0),
      );
      for (const row of own) {
        const images = row.regions.flatMap(({ arrays }) => arrays?.key ?? []);
        rows.push(row);
        labels.push({ id, dataset, images, text: row.tokens.length, boxes: boxesIn(row) });
      }
      await checkpoint(context);
    }
    const excess = overBudget(number, ids.length, longest, plan.options.maxTokens);
    if (excess && !choice.images) throw stalePlan(choice.plan, { detail: excess });
    if (excess) context.warn(`With these image DBs, ${excess}`);
    return { layout: { number, batches: epoch.batches.length, ids, rows: paddedRows(labels) }, rows, targets };
  });
}

/** Measuring every item is slow, so it is done only if a DB has changed. */
function withFittingDatasets<T>(
  plan: Plan,
  choice: BatchChoice,
  context: Context,
  work: (datasets: Dataset[]) => Promise<T>,
): Promise<T> {
  const text = plan.datasets.map((dataset) => dataset.text);
  const used = choice.images ? text : databasesOf(plan);
  const targets = followPlanLinks(choice.plan, plan.links, used);
  const gone = targets.find(({ state }) => state === 'missing');
  if (gone) {
    const reason = `this was a DB of the plan ${choice.plan}, and is gone`;
    throw new BoxwoodError('not-found', reason, { path: gone.path });
  }
  for (const { path, changedBeside } of targets) {
    if (changedBeside) context.warn(`${changedBeside} has changed, so the original was read: ${path}`);
  }
  const changed = targets.filter(({ state }) => state === 'changed');
  const ifFitting = async (datasets: Dataset[]): Promise<T> => {
    for await (const fault of changed.length > 0 ? planFaults(plan, datasets, context) : []) {
      // Other image DBs may well give other lengths.
      if (!choice.images || fault.kind === 'missing-text') throw stalePlan(choice.plan, fault);
    }
    for (const { path } of changed)
      context.warn(`${path} has changed since the plan was made, but still holds its items`);
    return work(datasets);
  };
  if (!choice.images) return withPlanDatasets(plan, context, ifFitting);
  return withDatasets({ ...plan.options, text, images: choice.images }, context, ifFitting);
}

export function rowsOf(dataset: Dataset, id: string, { pairs, numBb = 0 }: PlanOptions): Row[] {
  const { text, images } = dataset;
  const { CLS, SEP } = text.meta;
  if (!Number.isInteger(CLS) || !Number.isInteger(SEP)) {
    throw new BoxwoodError('missing-field', 'it does not give "CLS" and "SEP"', { path: join(text.path, META_FILE) });
  }
  const record = text.read(id);
  const place = { path: text.path, key: id };
  if (!record.input_ids.every(Number.isInteger))
    throw new BoxwoodError('bad-value', 'a token id is not an integer', place);
  const tokens = [CLS, ...record.input_ids, SEP] as number[];
  const keys = [record.img_fname ?? text.imagesOf(id)].flat();
  if (keys.length === 0) throw new BoxwoodError('missing-image', 'the text names no image', place);
  const regions = keys.map((key, index): Regions => {
    const own = images.length > 0 ? at(place, () => readRegions(dataset, key)) : { count: numBb };
    return keys.length > 1 ? { ...own, type: index + 1 } : own;
  });
  return pairs === 'triplet' ? [{ tokens, regions }] : regions.map((one) => ({ tokens, regions: [one] }));
}

function readRegions({ images }: Dataset, key: string): Regions {
  const db = images.find((candidate) => candidate.has(key));
  if (!db) throw missingImage(key, images);
  const record = db.read(key, ['features', 'norm_bb']);
  at({ path: db.path, key }, () => checkShapes(record));
  const [features, boxes] = [requireField(record, 'features'), requireField(record, 'norm_bb')];
  return { count: features.shape[0], arrays: { key, features, boxes } };
}
