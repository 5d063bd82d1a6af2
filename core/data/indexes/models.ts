// Which model made an index's vectors, and whether others may join them or be sought among them.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, type Place } from '../../base/errors.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { differenceOf, modelOfAll, requireOneModel, type NamedModel, type Origin } from '../vectors/same-model.ts';

const HINT =
  "Vectors of different models cannot be compared. If these share one space, as DPR's two do, give --mix-models.";

/** `partialModel` made only some of the vectors, and the rest are of unknown origin. */
export type ModelFacts = Omit<Origin, 'path'>;

export function modelFactsOf(
  origins: readonly Origin[],
  mixModels: boolean | undefined,
  context: Pick<Context, 'warn'>,
): ModelFacts {
  const known = modelOfAll(origins, mixModels, context);
  return origins.every(({ model }) => model) ? { model: known } : { partialModel: known };
}

export function knownModel(facts: ModelFacts | undefined): EmbeddingModel | undefined {
  return facts?.model ?? facts?.partialModel;
}

/** True unless the models are known to differ. That is an error, or with `mixModels` gives false. */
export function checkModel(
  expected: NamedModel | undefined,
  found: NamedModel,
  place: Place,
  mixModels: boolean | undefined,
): boolean {
  const difference = expected && differenceOf(expected, found);
  if (difference && !mixModels) throw new BoxwoodError('model-mismatch', difference, place, { hint: HINT });
  return !difference;
}

/** For vectors that are compared with each other, and with those of `expected`. */
export function requireComparable(
  expected: EmbeddingModel | undefined,
  origins: readonly Origin[],
  mixModels: boolean | undefined,
): void {
  if (!mixModels) requireOneModel([{ path: '', model: expected }, ...origins], HINT);
}
