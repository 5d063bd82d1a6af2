import { basename, dirname, isAbsolute, join } from 'node:path';
import { notingConsulted } from '../../base/consulted.ts';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isWithin } from '../../base/files.ts';
import { isPhotoName } from '../../data/images/image-names.ts';
import { nbbFileName, parseVariantName } from '../../data/images/variants.ts';
import { expandGlob } from '../../storage/globs.ts';
import { submitOperation } from '../on-slurm.ts';
import { describeOperation, type FindOperation, type Operation } from '../operation.ts';
import { perform, type Outcome } from '../perform.ts';
import { asUsed, changesDataset, datasetsOf, isSameReading, readingOf } from './dataset-steps.ts';
import { History } from './history.ts';
import { readRecipe, type RecipeStep } from './recipe.ts';
import { SettledDatasets } from './settled-datasets.ts';

export interface StepReport {
  operation: string;
  /** `failed` is a check that found a problem. It ends the run. */
  status: 'done' | 'skipped' | 'failed';
  /** What the step made. */
  path?: string;
  input: Record<string, unknown>;
  result: unknown;
}

export interface ReplayOptions {
  recipe: string;
  /** Runs every step, and replaces outputs whoever made them. */
  force: boolean;
  threads?: number;
  /** Steps that make something run as Slurm jobs, one step after the other. */
  slurm?: boolean;
  sbatch?: string[];
}

export async function replayRecipe(
  options: ReplayOptions,
  find: FindOperation,
  context: Context,
): Promise<{ steps: StepReport[] }> {
  const { recipe, force } = options;
  const steps = readRecipe(recipe, find, context);
  const history = new History(recipe);
  const settled = new SettledDatasets(history, steps);
  const cannotSkip = ({ message }: Error): void => context.warn(`The next run cannot skip finished steps: ${message}`);
  const reports: StepReport[] = [];
  for (const [index, step] of steps.entries()) {
    const { operation, input } = step;
    const datasets = await datasetsOf(step, pathsOf(step, 'input'));
    const photos = await settled.photosOf(datasets);
    const stepPrint = fingerprintOf(step, history, photos.prints);
    const earlier = force ? undefined : history.unchangedOutputs(stepPrint).find(({ path }) => !lacksNbbFile(path));
    const isSettled = await settled.areSettled(datasets);
    const setsFields = datasets.length > 0 && changesDataset(step);
    const outputs = pathsOf(step, 'output');
    const needsReading = datasets.length > 0 && outputs.length > 0 && !setsFields && !(earlier && isSettled);
    const reading = needsReading ? await readingOf(step, datasets) : undefined;
    if (earlier && (isSettled || (reading && isSameReading(earlier.datasets, reading)))) {
      const { result } = earlier;
      reports.push({ operation: operation.name, status: 'skipped', path: pathIn(result), input, result });
      continue;
    }
    const label = `${operation.title} (${index + 1} of ${steps.length})`;
    const stepContext: Context = {
      signal: context.signal,
      warn: context.warn,
      progress: (update) => context.progress({ ...update, stage: `${label}: ${update.stage}` }),
    };
    const mayReplace = (path = ''): boolean => force || history.owns(path);
    const printsBefore = outputs.map((output) => history.fingerprint(null, [output]));
    // A recipe may lie in a folder that cannot be written. `finish` says so.
    const ignore = (): void => {};
    if (outputs.length > 0) await history.begin(stepPrint, outputs).catch(ignore);
    if (setsFields || outputs.length > 0) await settled.unsettle(datasets).catch(ignore);
    const consulted = new Set<string>();
    const running = notingConsulted(consulted, () => runStep(step, options, mayReplace, stepContext));
    const { result, failed } = await running.catch(async (error: unknown) => {
      if (outputs.length > 0) await history.abandon().catch(ignore);
      throw error;
    });
    const path = pathIn(result);
    reports.push({ operation: operation.name, status: failed ? 'failed' : 'done', path, input, result });
    if (failed) return { steps: reports };
    // Not every result names what was made.
    const made = path ?? outputs.find((output, place) => history.fingerprint(null, [output]) !== printsBefore[place]);
    // A step that only changes a dataset is kept under a name that no output has.
    const name = outputs.length > 0 ? made : setsFields ? `${datasets[0]}#step${index + 1}` : undefined;
    if (name === undefined) continue;
    const others = otherInputs(step, consulted, photos.places);
    const built = { path: name, stepPrint, result, datasets: reading && asUsed(reading, others) };
    await history.finish(built, others).catch(cannotSkip);
  }
  await settled.settle().catch(cannotSkip);
  return { steps: reports };
}

function pathIn(result: unknown): string | undefined {
  return (result as { path?: string } | undefined)?.path;
}

/** The nbb file lies beside a variant. Only its presence counts: the plain and compressed variants both write it. */
function lacksNbbFile(path: string): boolean {
  const rule = parseVariantName(basename(path))?.rule;
  return rule?.mode === 'threshold' && !isFile(join(dirname(path), nbbFileName(rule)));
}

function pathsOf({ operation, input }: RecipeStep, side: 'input' | 'output'): string[] {
  return describeOperation(operation)
    .fields.filter(({ role }) => role?.startsWith(side))
    .flatMap(({ name }) => (input[name] as string | string[] | undefined) ?? []);
}

/** The consulted files that are neither under the step's own paths, nor working files, nor a dataset's photos. */
function otherInputs(step: RecipeStep, consulted: Set<string>, photoPlaces: string[]): string[] {
  const own = new Set([...pathsOf(step, 'input'), ...pathsOf(step, 'output')].flatMap(expandGlob));
  const isOwn = (path: string): boolean => own.has(path) || (path !== dirname(path) && isOwn(dirname(path)));
  const isPhoto = (path: string): boolean => isPhotoName(path) && photoPlaces.some((place) => isWithin(place, path));
  const isWorkingFile = (path: string): boolean => /\/\.[^/]+\.partial(\/|$)|\/lock\.mdb$/.test(path);
  return [...consulted]
    .filter((path) => isAbsolute(path) && !isOwn(path) && !isWorkingFile(path) && !isPhoto(path))
    .sort();
}

function fingerprintOf(step: RecipeStep, history: History, photos: string[]): string {
  const { threads: _threads, force: _force, ...options } = step.input;
  const inputs = pathsOf(step, 'input');
  const except = pathsOf(step, 'output').filter((output) => !inputs.some((input) => isWithin(output, input)));
  return history.fingerprint([step.operation.name, options, ...photos], inputs, { datasets: inputs, except });
}

/** Runs without `force` first: the refusal names the exact output, which is replaced only if the recipe made it. */
async function runStep(
  { operation, input }: RecipeStep,
  options: ReplayOptions,
  mayReplace: (path?: string) => boolean,
  context: Context,
): Promise<StepResult> {
  const { threads } = options;
  const given = threads !== undefined && 'threads' in operation.input.shape ? { ...input, threads } : input;
  try {
    return await runOnce(operation, given, options, context);
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'output-exists' || !mayReplace(error.place.path))
      throw error;
    return runOnce(operation, { ...given, force: true }, options, context);
  }
}

type StepResult = Pick<Outcome, 'result' | 'failed'>;

async function runOnce(
  operation: Operation,
  input: RecipeStep['input'],
  { recipe, slurm, sbatch = [] }: ReplayOptions,
  context: Context,
): Promise<StepResult> {
  if (!slurm || operation.mode !== 'job') return perform(operation, input, context);
  const submitted = { ...input, slurm, sbatch: [...sbatch, ...((input.sbatch as string[] | undefined) ?? [])] };
  // Such an operation splits its own work into jobs.
  if ('slurm' in operation.input.shape) return perform(operation, submitted, context);
  const stages = [{ name: operation.name.replace(' ', '-') }];
  const result = await submitOperation(operation, submitted, { beside: recipe, stages }, context);
  return { result, failed: operation.failed?.(result) ?? false };
}
