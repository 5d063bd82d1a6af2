// Vectors of two models can be compared without any error, and the scores mean nothing. So models are told apart here.
import { basename, isAbsolute } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { describeDetector, identityOf } from '../../compute/models/detector-facts.ts';
import { findModelFile } from '../../compute/models/model-files.ts';
import type { EmbeddingModel } from '../../compute/models/model.ts';
import { WEIGHTS_FILES } from '../../compute/onnx/weights.ts';
import { fingerprintOf } from '../../storage/fingerprint.ts';
import type { VectorSource } from './sources/source.ts';

const TOWER_FILES = ['text_model.onnx', 'vision_model.onnx'];
const ONNX_FILES = ['model.onnx', ...TOWER_FILES].flatMap((name) => [name, `${name}_data`]);
const BYTES_READ = 1 << 20;
const ONE_MODEL_HINT = 'Vectors of different models cannot be compared. Embed everything with one model.';
const MIXING_HINT =
  'Vectors of different models cannot be compared. If these share one space, --mix-models joins them.';

/** A name from a flag comes without a pooling. */
export type NamedModel = Partial<EmbeddingModel> & { name: string };

export type Origin = Pick<VectorSource, 'path' | 'model' | 'partialModel'>;

/** A fingerprint of each file of weights that this machine has now. Of a hub model, that may be one tower, or none. */
export function weightsOf(name: string): Record<string, string> {
  const printsOf = (folder: string, files: string[]): string[][] =>
    files.flatMap((file) => {
      const path = findModelFile(name, [folder + file]);
      return path ? [[file, fingerprintOf(path, BYTES_READ) ?? '']] : [];
    });
  const exported = printsOf('onnx/', ONNX_FILES);
  return Object.fromEntries(exported.length > 0 ? exported : printsOf('', WEIGHTS_FILES)) as Record<string, string>;
}

/** How `found` differs, or undefined. Weights decide where both are known, and otherwise names do. */
export function differenceOf(expected: NamedModel, found: NamedModel): string | undefined {
  if (expected.regions ?? found.regions) return detectorDifferenceOf(expected, found);
  const [ours, theirs] = [expected, found].map(({ name, weights }) => weights ?? weightsOf(name));
  const common = Object.keys(ours).filter((file) => theirs[file]);
  const isSame = common.length > 0 ? common.every((file) => ours[file] === theirs[file]) : haveOneName(expected, found);
  if (!isSame) {
    return expected.name === found.name
      ? `the weights of the model ${found.name} are not those that made the other vectors`
      : `the model is ${found.name}, but the other vectors were made by ${expected.name}`;
  }
  // A tower pools in its own way.
  const hasTowers = TOWER_FILES.some((file) => ours[file] || theirs[file]);
  if (hasTowers || !expected.pooling || !found.pooling || expected.pooling === found.pooling) return undefined;
  return `the model ${found.name} has ${found.pooling} pooling here, but had ${expected.pooling} pooling for the other vectors`;
}

function detectorDifferenceOf(...models: NamedModel[]): string | undefined {
  const [expected, found] = models.map(({ name, regions }) => ({
    identity: regions && identityOf(regions.detector),
    words: regions ? describeDetector({ name, ...regions.detector }) : name,
  }));
  if (expected.identity === found.identity) return undefined;
  return `the model is ${found.words}, but the other vectors were made by ${expected.words}`;
}

/** A folder keeps its last name when it is cloned from the hub or moved. */
function haveOneName(...models: NamedModel[]): boolean {
  const hasFolder = models.some(({ name }) => isAbsolute(name));
  const [first, second] = models.map(({ name }) => (hasFolder ? basename(name) : name).toLowerCase());
  return first === second;
}

/** `requireOneModel` for a command with --mix-models. Vectors that are mixed have no model. */
export function modelOfAll(
  sources: readonly Origin[],
  mixModels: boolean | undefined,
  context: Pick<Context, 'warn'>,
): EmbeddingModel | undefined {
  try {
    return requireOneModel(sources, MIXING_HINT);
  } catch (error) {
    if (!mixModels || !(error instanceof BoxwoodError) || error.code !== 'model-mismatch') throw error;
    context.warn(`${error.message}. They are mixed, and the output names no model`);
    return undefined;
  }
}

/** The model of all those vectors that name one. An unknown model differs from none. */
export function requireOneModel(sources: readonly Origin[], hint = ONE_MODEL_HINT): EmbeddingModel | undefined {
  let known: EmbeddingModel | undefined;
  for (const { path, model, partialModel } of sources) {
    const own = model ?? partialModel;
    const difference = known && own && differenceOf(known, own);
    if (difference) throw new BoxwoodError('model-mismatch', difference, { path }, { hint });
    known ??= own;
  }
  return known;
}
