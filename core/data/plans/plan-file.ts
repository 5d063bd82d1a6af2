// plan.json: the batches as lists of text ids, and all that is needed to collate them later.
import { closeSync, fstatSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import * as z from 'zod';
import { eachRow } from '../../base/columns.ts';
import { checkpoint, inSteps, type Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { isFile } from '../../base/files.ts';
import { VERSION } from '../../base/version.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { JsonMembers } from '../../formats/json/json-members.ts';
import { MAX_WHOLE_TEXT_BYTES } from '../../formats/text/text-input.ts';
import { parseLinks, type Link } from '../../storage/links.ts';
import { requireKnownVersion } from '../../storage/provenance.ts';
import type { BoxRule } from '../images/variants.ts';
import type { VariantChoice } from '../variant-choice.ts';
import type { Items, LengthRule } from './item-lengths.ts';
import { parseLinedPlan, type List } from './lined-plan.ts';
import type { Batches } from './plan-buckets.ts';
import type { EpochRule } from './plan-epoch.ts';
import { placeFinder, planFolder } from './plan-links.ts';
import type { PlanStats } from './plan-stats.ts';

const FORMAT_VERSION = 1;
/** A larger plan's batches are parsed as they are needed. */
const MOST_BYTES_PARSED = 16 << 20;
const BATCHES_PER_STEP = 256;
const BYTES_PER_WRITE = 8 << 20;

export interface PlanOptions extends LengthRule, EpochRule, VariantChoice {
  /** How many are planned, from `epoch` on. */
  epochs?: number;
}

export interface PlanHeader {
  /** Absolute paths. Each dataset's image DBs are listed in the order in which to search them. */
  datasets: { text: string; images: string[]; boxRules?: BoxRule[] }[];
  options: PlanOptions;
  stats: PlanStats;
  /** One for each DB, from the plan's folder. Older plans have none. */
  links?: Link[];
}

export interface Epoch {
  stats: PlanStats;
  batches: List<string[]>;
  /** With several datasets, whose ids may repeat: the dataset of each id in `batches`. */
  batchDatasets?: List<number[]>;
}

/** The first epoch lies at the top, so a reader that knows nothing of the others still gets one whole epoch. */
export interface Plan extends PlanHeader, Epoch {
  laterEpochs?: Epoch[];
}

const histogram = z.object({ min: z.number(), max: z.number(), mean: z.number(), counts: z.array(z.number()) });
const boxRule = z.discriminatedUnion('mode', [
  z.object({ mode: z.literal('threshold'), confTh: z.number(), minBb: z.int(), maxBb: z.int() }),
  z.object({ mode: z.literal('fixed'), numBb: z.int() }),
  z.object({ mode: z.literal('all') }),
]);
/** A plan may hold millions of ids, so `batchOf` checks each batch when it is asked for. */
const largeList = z.custom(
  (list) => typeof list === 'object' && typeof (list as List<unknown> | null)?.at === 'function',
  'it must be a list',
);

const epochShape = z.object({
  stats: z.object({
    batches: z.number(),
    items: z.number(),
    padding: z.number(),
    budgetUse: z.number(),
    lengths: histogram,
    batchSizes: histogram,
  }),
  batches: largeList,
  batchDatasets: largeList.optional(),
});

/** What reading a plan relies on. */
const planShape = z.object({
  datasets: z
    .array(
      z
        .object({ text: z.string(), images: z.array(z.string()), boxRules: z.array(boxRule).optional() })
        .refine(({ images, boxRules = images }) => boxRules.length === images.length, 'each image DB needs a box rule'),
    )
    .min(1),
  options: z.object({
    planner: z.string(),
    maxTokens: z.number(),
    seed: z.number(),
    numBb: z.int().min(0).optional(),
    epoch: z.int().optional(),
  }),
  ...epochShape.shape,
  laterEpochs: z.array(epochShape).optional(),
});

export function isPlanFile(path: string): boolean {
  return isFile(path) && /^\s*\{\s*"kind":\s*"plan"/.test(readHead(path).toString());
}

/** Unchecked, and with its DBs where they were when it was made. */
export function readStoredPlan(path: string, mostBytesParsed = MOST_BYTES_PARSED): Plan {
  const lined = at({ path }, () => statSync(path).size > mostBytesParsed && parseLinedPlan(readFileSync(path), path));
  return (lined || readPlainJsonFile(path)) as Plan;
}

/** With its DBs at their present places. Copies inside the folder `within`, an unpacked package, come first. */
export function readPlan(path: string, within?: string): Plan {
  return at({ path }, () => {
    const plan = readStoredPlan(path) as Plan & { formatVersion?: number };
    requireKnownVersion(plan?.formatVersion, FORMAT_VERSION);
    const absent = (['datasets', 'options', 'stats', 'batches'] as const).find((name) => !plan[name]);
    if (absent) throw new BoxwoodError('missing-field', `the plan has no "${absent}"`);
    const [issue] = planShape.safeParse(plan).error?.issues ?? [];
    if (issue) throw new BoxwoodError('corrupt', issue.message, { field: issue.path.join('.') });
    const find = placeFinder(planFolder(path), parseLinks(plan.links), within);
    const datasets = plan.datasets.map((set) => ({ ...set, text: find(set.text), images: set.images.map(find) }));
    return { ...plan, datasets };
  });
}

export function databasesOf({ datasets }: Pick<PlanHeader, 'datasets'>): string[] {
  return datasets.flatMap(({ text, images }) => [text, ...images]);
}

/** Each epoch as a plan of its own. */
export function epochsOf({ laterEpochs = [], ...plan }: Plan): Plan[] {
  const { options } = plan;
  return [plan, ...laterEpochs].map(({ stats, batches, batchDatasets }, place) => ({
    ...plan,
    options: { ...options, epoch: (options.epoch ?? 0) + place },
    stats,
    batches,
    batchDatasets,
  }));
}

/** Such as "epoch 0" or "epochs 0 to 2". */
export function epochRange({ options: { epoch = 0 }, laterEpochs = [] }: Plan): string {
  return laterEpochs.length > 0 ? `epochs ${epoch} to ${epoch + laterEpochs.length}` : `epoch ${epoch}`;
}

/** Without a number, the first. */
export function epochOf(plan: Plan, epoch: number | undefined): Plan {
  const found = epochsOf(plan).find(({ options }) => epoch === undefined || options.epoch === epoch);
  if (!found) throw new BoxwoodError('unknown-key', `epoch ${epoch} is not planned, only ${epochRange(plan)}`);
  return found;
}

/** `datasets` gives each id's position in the plan's, where it has several. */
export function batchOf(plan: Plan, number: number): { ids: string[]; datasets?: number[] } {
  const [ids, datasets] = [plan.batches.at(number), plan.batchDatasets?.at(number)];
  if (!ids) {
    const range = plan.batches.length > 0 ? `they are numbered from 0 to ${plan.batches.length - 1}` : 'it has none';
    throw new BoxwoodError('unknown-key', `no such batch; ${range}`);
  }
  const fitsPlan = (positions: number[]): boolean =>
    Array.isArray(positions) &&
    positions.length === ids.length &&
    positions.every((position) => plan.datasets[position]);
  if (!Array.isArray(ids) || ids.length === 0 || (datasets && !fitsPlan(datasets))) {
    throw new BoxwoodError('corrupt', `batch ${number} is not a list of ids of the plan's datasets`);
  }
  return { ids: ids.map(String), datasets };
}

/** Reads every batch, since `readPlan` alone does not show damage inside one. */
export async function requireSoundBatches(path: string, context: Pick<Context, 'signal'>): Promise<void> {
  for (const epoch of epochsOf(readPlan(path))) {
    const read = (number: number): unknown => at({ path }, () => batchOf(epoch, number));
    await eachRow(epoch.batches.length, context, read, BATCHES_PER_STEP);
  }
}

/** The start of a plan's file, before its batches: a member to a line. */
export function planOpening(members: object): string {
  const lines = Object.entries(members).map(([name, value]) => `"${name}": ${JSON.stringify(value)}`);
  return `{${lines.join(',\n')}`;
}

export interface PlannedEpoch {
  batches: Batches;
  stats: PlanStats;
}

/** A batch to a line. Ids are copied from each DB's `listing` as bytes. */
export async function writePlan(
  path: string,
  header: PlanHeader,
  epochs: { first: Batches; later: (() => Promise<PlannedEpoch>)[] },
  items: Items,
  listings: JsonMembers[],
  context: Pick<Context, 'signal'>,
): Promise<void> {
  const { rows, datasetEnds } = items;
  const file = openSync(path, 'w');
  const writeLists = async (name: string, joined: Buffer): Promise<void> => {
    writeFileSync(file, `,\n"${name}": [${joined.length > 0 ? '\n[' : ''}`);
    await inSteps(
      joined.length,
      context,
      (from, to) => writeFileSync(file, joined.subarray(from, to)),
      BYTES_PER_WRITE,
    );
    writeFileSync(file, `${joined.length > 0 ? ']' : ''}\n]`);
  };
  const writeEpoch = async (members: object, batches: Batches): Promise<void> => {
    await checkpoint(context);
    writeFileSync(file, planOpening(members));
    await writeLists('batches', JsonMembers.joinNames(listings, datasetEnds, rows, batches));
    if (listings.length > 1) await writeLists('batchDatasets', await joinDatasets(batches, datasetEnds, context));
  };
  try {
    await writeEpoch(
      { kind: 'plan', formatVersion: FORMAT_VERSION, createdBy: `boxwood ${VERSION}`, ...header },
      epochs.first,
    );
    for (const [done, plan] of epochs.later.entries()) {
      const { batches, stats } = await plan();
      writeFileSync(file, done === 0 ? ',\n"laterEpochs": [\n' : '},\n');
      await writeEpoch({ stats }, batches);
      requireReadable(fstatSync(file).size / (done + 2), epochs.later.length + 1);
    }
    writeFileSync(file, epochs.later.length > 0 ? '}\n]}\n' : '}\n');
  } finally {
    closeSync(file);
  }
}

/** A plan is read whole. */
function requireReadable(bytesPerEpoch: number, epochs: number): void {
  if (bytesPerEpoch * epochs <= MAX_WHOLE_TEXT_BYTES) return;
  const reason = `a plan of ${epochs} epochs would be larger than ${MAX_WHOLE_TEXT_BYTES >> 20} MiB`;
  const fitting = Math.max(1, Math.floor(MAX_WHOLE_TEXT_BYTES / bytesPerEpoch));
  const hint = `Give at most --epochs ${fitting}, and start the next plan with --epoch.`;
  throw new BoxwoodError('limit-exceeded', reason, {}, { hint });
}

async function joinDatasets(
  { order, starts, ends }: Batches,
  datasetEnds: number[],
  context: Pick<Context, 'signal'>,
): Promise<Buffer> {
  const datasetOf = (item: number): number => {
    let dataset = 0;
    while (item >= datasetEnds[dataset]) dataset++;
    return dataset;
  };
  const lines: string[] = [];
  const addLine = (batch: number): number =>
    lines.push(order.subarray(starts[batch], ends[batch]).map(datasetOf).join());
  await eachRow(starts.length, context, addLine, BATCHES_PER_STEP);
  return Buffer.from(lines.join('],\n['));
}
