// A detector that someone has exported. Its inputs and outputs are known by their names and shapes, and never guessed.
import { BoxwoodError } from '../../base/errors.ts';
import { someOf } from '../../base/wording.ts';
import type { PhotoSize, Pixels } from '../../formats/photos/pixels.ts';
import { isGpuFailure } from '../gpu/choice.ts';
import { openSession, type Port, type SessionSettings, type Tensor, type TensorData } from '../onnx/session.ts';
import { arrayOfBoxes, boxAt, pickIds, pickRows, pickScores, rowsByScore, scaleBox, UNIT_SIZE } from './boxes.ts';
import { MOST_BOXES, type Detection, type Detector, type DetectorSpec } from './detector.ts';
import { normalizedInput, resizedByPreprocessor } from './model-input.ts';
import { inputSizeOf, readPreprocessor, type Preprocessor } from './settings.ts';

/** As torchvision's detectors take a photo: RGB from 0 to 1, at its own size. */
const PLAIN_INPUT = { do_resize: false, do_normalize: false };
const HINT =
  'A detector takes one photo, and gives "boxes" or "normalized_boxes", "scores" and "features", with a row for each box.';
/** Boxes in pixels of which none reaches further are shares of the sides. */
const LARGEST_SHARE = 1.5;

export async function openOnnxDetector({ facts, files }: DetectorSpec, settings: SessionSettings): Promise<Detector> {
  const fault = (reason: string, cause?: unknown): BoxwoodError =>
    isGpuFailure(cause)
      ? cause
      : new BoxwoodError('unsupported-format', reason, { path: files.weights }, { hint: HINT, cause });
  const session = await openSession(files.weights, settings).catch((cause: Error) => {
    throw fault(`it cannot be loaded as an ONNX model: ${cause.message}`, cause);
  });
  const names = session.outputs.map(({ name }) => name);
  const isRelative = !names.includes('boxes') && names.includes('normalized_boxes');
  const absent = [isRelative ? 'normalized_boxes' : 'boxes', 'scores', 'features'].filter(
    (name) => !names.includes(name),
  );
  if (absent.length > 0) throw fault(`this is no detector: it gives ${someOf(names)}, but not ${absent.join(' or ')}`);
  const [port] = session.inputs;
  const layout = session.inputs.length === 1 ? layoutOf(port) : undefined;
  if (!layout) {
    const taken = session.inputs.map(({ name, type, shape = [] }) => `${name} as ${type} [${shape.join(', ')}]`);
    throw fault(
      `it takes ${someOf(taken)}, but must take one photo, as float32 [1, 3, height, width] or uint8 [1, height, width, 3]`,
    );
  }
  const { size, isBytes, hasBatch } = layout;
  if (size && facts.inputSize) {
    const reason = `--input-size does not apply: the model takes only ${size.width} by ${size.height}`;
    throw new BoxwoodError('usage', reason, { path: files.weights });
  }
  const stated = readPreprocessor(files.preprocessor, PLAIN_INPUT);
  const preprocessor: Preprocessor = size ? { ...stated, do_resize: true, size } : stated;

  async function detect(photo: Pixels): Promise<Detection> {
    const resized = resizedByPreprocessor(photo, preprocessor, facts.inputSize ?? inputSizeOf(preprocessor));
    const { data, dims } = isBytes
      ? { data: resized.rgb, dims: [1, resized.height, resized.width, 3] }
      : normalizedInput(resized, preprocessor);
    const outputs = await session
      .run<TensorData>({ [port.name]: { data, dims: dims.slice(hasBatch ? 0 : 1) } })
      .catch((cause: Error) => {
        throw fault(`it fails on a photo of ${resized.width} by ${resized.height}: ${cause.message}`, cause);
      });
    return detectionOf(outputs, isRelative, resized, photo, fault);
  }
  return { detect, close: () => session.close() };
}

function layoutOf({ type, shape = [] }: Port): { isBytes: boolean; hasBatch: boolean; size?: PhotoSize } | undefined {
  const [isBytes, hasBatch] = [type === 'uint8', shape.length === 4];
  if (!(isBytes || type === 'float32') || !(hasBatch || shape.length === 3)) return undefined;
  const axes = shape.slice(-3);
  const [channels, height, width] = isBytes ? [axes[2], axes[0], axes[1]] : axes;
  const isFixed = (axis: number | string): axis is number => typeof axis === 'number' && axis > 0;
  if (isFixed(channels) && channels !== 3) return undefined;
  return { isBytes, hasBatch, size: isFixed(height) && isFixed(width) ? { width, height } : undefined };
}

function detectionOf(
  outputs: Record<string, Tensor<TensorData> | undefined>,
  isRelative: boolean,
  input: PhotoSize,
  photo: PhotoSize,
  fault: (reason: string) => BoxwoodError,
): Detection {
  const boxesName = isRelative ? 'normalized_boxes' : 'boxes';
  const count = outputs[boxesName]?.dims.at(-2) ?? 0;
  if (outputs[boxesName]?.data.length === 0)
    throw new BoxwoodError('bad-value', 'the detector finds no box in the photo');
  /** Without `columns`, any number of them. */
  const rowsOf = (name: string, columns?: number): Float32Array => {
    const { data = [], dims = [] } = outputs[name] ?? {};
    const width = columns ?? dims.at(-1) ?? 0;
    if (data.length !== count * width || (width > 1 && dims.at(-1) !== width) || data instanceof Uint16Array) {
      throw fault(`its "${name}" are [${dims.join(', ')}], but must be float32 [${count}, ${columns ?? 'any'}]`);
    }
    return data instanceof Float32Array ? data : Float32Array.from(data as ArrayLike<number | bigint>, Number);
  };
  const [corners, scores, features] = [rowsOf(boxesName, 4), rowsOf('scores', 1), rowsOf('features')];
  if (scores.some((score) => score < 0 || score > 1)) throw fault('its "scores" are not probabilities, from 0 to 1');
  const rows = rowsByScore(scores).slice(0, MOST_BOXES);
  const boxes = rows.map((row) => boxAt(corners, row));
  if (boxes.some(([left, top, right, bottom]) => right < left || bottom < top)) {
    throw fault(`its "${boxesName}" are not left, top, right and bottom`);
  }
  const reach = Math.max(...boxes.flat());
  if (isRelative ? reach > 2 * LARGEST_SHARE : reach > 0 && reach <= LARGEST_SHARE && input.width > 2) {
    throw fault(
      `its "${boxesName}" reach ${reach.toFixed(2)}; "boxes" are in pixels, and "normalized_boxes" in shares of the sides`,
    );
  }
  const labels: Detection['labels'] = {};
  const soft = outputs.soft_labels && rowsOf('soft_labels');
  if (soft) labels.soft_labels = pickRows(soft, soft.length / count, rows);
  if (outputs.labels) labels.objects_id = pickIds(rowsOf('labels', 1).map(Math.round), rows);
  return {
    boxes: arrayOfBoxes(boxes.map((box) => scaleBox(box, isRelative ? UNIT_SIZE : input, photo))),
    size: { width: photo.width, height: photo.height },
    features: pickRows(features, features.length / count, rows),
    conf: pickScores(scores, rows),
    labels,
  };
}
