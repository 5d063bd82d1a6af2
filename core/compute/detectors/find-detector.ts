// From what `--model` says to a detector's files.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { isFile, isFolder } from '../../base/files.ts';
import { counted } from '../../base/wording.ts';
import { readHead } from '../../formats/bytes/file-source.ts';
import { whyUnknown } from '../../formats/bytes/why-unknown.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { requireModelsCanRun } from '../../setup/transformers.js';
import { findModelFile, firstModelFile } from '../models/model-files.ts';
import { PREPROCESSOR_FILE } from '../models/preprocessor.ts';
import { ANY, Weights, WEIGHTS_FILES } from '../onnx/weights.ts';
import type { DetectorSpec } from './detector.ts';
import type { DetectorRule, DetectorFacts, InputSize } from '../models/detector-facts.ts';
import { inputSizeOf, readDetrSettings, readFasterRcnnSettings, readPreprocessor } from './settings.ts';
import { ATTRIBUTE_NAMES_FILE, CLASS_NAMES_FILE, readVocabulary } from './vocabulary.ts';

/** The tag of a model's first field, its IR version. */
const ONNX_START = 0x08;
const HINT =
  'A detector is a DETR such as facebook/detr-resnet-50, a folder with the config.yaml and pytorch_model.bin of a bottom-up Faster R-CNN, or an ONNX file.';

export interface DetectorChoice {
  /** A name on the hub, a folder, or an ONNX file. */
  model: string;
  rule?: DetectorRule;
  inputSize?: InputSize;
}

type Found = Omit<DetectorSpec, 'facts'> & Pick<DetectorFacts, 'kind' | 'inputSize'>;

/** Downloads what is missing. The tensors are checked when the detector is opened. */
export async function findDetector(choice: DetectorChoice, context: Context): Promise<DetectorSpec> {
  requireModelsCanRun();
  const name = isFile(choice.model) || isFolder(choice.model) ? resolve(choice.model) : choice.model;
  const config = isFile(name) ? undefined : await firstModelFile(name, ['config.yaml', 'config.json'], context);
  const isFasterRcnn = config?.endsWith('.yaml') === true;
  if (!config && !isFile(name)) throw noDetector(name, 'it has neither a config.json nor a config.yaml');
  if (choice.rule && !isFasterRcnn) throw new BoxwoodError('usage', '--rule applies only to a Faster R-CNN');
  const { kind, inputSize, ...found } = await (config
    ? (isFasterRcnn ? findFasterRcnn : findDetr)(name, config, context)
    : findOnnx(name));
  const facts: DetectorFacts = {
    name,
    kind,
    rule: isFasterRcnn ? (choice.rule ?? 'uniter') : undefined,
    inputSize: choice.inputSize ?? inputSize,
    weights: await checksumOf(found.files, context),
  };
  return { facts, ...found };
}

function noDetector(name: string, reason: string): BoxwoodError {
  return new BoxwoodError(
    'unsupported-format',
    `${name} is no detector that Boxwood can run: ${reason}`,
    {},
    { hint: HINT },
  );
}

async function findWeights(name: string, context: Context): Promise<string> {
  const weights = await firstModelFile(name, WEIGHTS_FILES, context);
  if (weights) return weights;
  throw new BoxwoodError('not-found', `the model has neither ${WEIGHTS_FILES.join(' nor ')}`, { path: name });
}

async function findDetr(name: string, config: string, context: Context): Promise<Found> {
  const type = (readPlainJsonFile(config) as { model_type?: unknown } | null)?.model_type;
  if (type !== 'detr') throw noDetector(name, `its model_type is ${JSON.stringify(type ?? null)}`);
  const { id2label } = readDetrSettings(config);
  const preprocessor = await firstModelFile(name, [PREPROCESSOR_FILE], context);
  const inputSize = inputSizeOf(readPreprocessor(preprocessor));
  const weights = await findWeights(name, context);
  const length = new Weights(weights).shapeOf('class_labels_classifier.weight', [ANY, ANY])[0] - 1;
  const classes = id2label ? Array.from({ length }, (_, id) => id2label[id] ?? `class ${id}`) : undefined;
  return { kind: 'detr', inputSize, files: { weights, config, preprocessor }, classes };
}

async function findFasterRcnn(name: string, config: string, context: Context): Promise<Found> {
  const { input, roi_heads, roi_box_head } = readFasterRcnnSettings(config);
  return {
    kind: 'faster-rcnn',
    inputSize: [input.min_size_test, input.max_size_test],
    files: { weights: await findWeights(name, context), config },
    classes: await namesIn(name, CLASS_NAMES_FILE, roi_heads.num_classes),
    attributes: await namesIn(name, ATTRIBUTE_NAMES_FILE, roi_box_head.num_attrs),
  };
}

async function findOnnx(path: string): Promise<Found> {
  const folder = dirname(path);
  if (readHead(path)[0] !== ONNX_START) {
    const isPart = [...WEIGHTS_FILES, 'config.yaml', 'config.json'].includes(basename(path));
    const hint = isPart ? `Name the model's folder instead: ${folder}` : HINT;
    throw new BoxwoodError('unknown-format', whyUnknown(path, 'of ONNX'), { path }, { hint });
  }
  return {
    kind: 'onnx',
    files: { weights: path, preprocessor: findModelFile(folder, [PREPROCESSOR_FILE]) },
    classes: await namesIn(folder, CLASS_NAMES_FILE),
  };
}

/** A list with one line too many would give every box its neighbour's name. */
async function namesIn(model: string, file: string, count?: number): Promise<string[] | undefined> {
  const path = findModelFile(model, [file]);
  const names = path ? await readVocabulary(path) : undefined;
  if (!names || names.length === (count ?? names.length)) return names;
  const reason = `it has ${counted(names.length, 'name')}, but the model has ${count}, not counting the background`;
  throw new BoxwoodError('shape-mismatch', reason, { path });
}

/** Of every byte, since training may have changed only one small tensor. */
async function checksumOf(files: DetectorSpec['files'], { signal }: Context): Promise<string> {
  const hash = createHash('sha256');
  // An ONNX file may keep its weights beside it.
  const paths = [...Object.values(files), `${files.weights}.data`, `${files.weights}_data`];
  for (const path of paths.filter((each) => each && isFile(each))) {
    for await (const chunk of createReadStream(path, { signal, highWaterMark: 1 << 20 })) hash.update(chunk as Buffer);
  }
  return hash.digest('hex');
}
