// Which model made an index's vectors, and whether others may join them or be sought among them.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, type Place } from '../../base/errors.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { modelOfAll, requireSameModel, type NamedModel, type Origin } from '../vectors/same-model.ts';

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
  found: NamedModel | undefined,
  place: Place,
  mixModels: boolean | undefined,
): boolean {
  try {
    requireSameModel(expected, found, place);
    return true;
  } catch (error) {
    if (!(error instanceof BoxwoodError) || error.code !== 'model-mismatch') throw error;
    if (mixModels) return false;
    throw new BoxwoodError(error.code, error.reason, place, { hint: HINT });
  }
}

/** For vectors that are compared with each other, and with those of `expected`. */
export function requireComparable(
  expected: EmbeddingModel | undefined,
  origins: readonly Origin[],
  mixModels: boolean | undefined,
): void {
  let known = expected;
  for (const origin of origins) {
    checkModel(known, knownModel(origin), { path: origin.path }, mixModels);
    known ??= knownModel(origin);
  }
}
