// From a photo to a model's input, as each model's own Python does it.
import type { PhotoSize, Pixels } from '../../formats/photos/pixels.ts';
import { interpolateLikeTorch, resizeLikePillow } from '../../formats/photos/resize.ts';
import { filterOf, normalizedPlanes } from '../models/preprocessor.ts';
import type { Tensor } from '../onnx/session.ts';
import type { InputSize } from '../models/detector-facts.ts';
import type { FasterRcnnSettings, Preprocessor } from './settings.ts';

/** [1, 3, height, width]. */
export type ModelInput = Tensor & PhotoSize;

/** By the rule of Hugging Face's image processors, which round one side and truncate the other. */
export function detrInputSize({ width, height }: PhotoSize, [shortSide, longSide]: InputSize): PhotoSize {
  const [short, long] = [Math.min(width, height), Math.max(width, height)];
  const target = (long / short) * shortSide > longSide ? (longSide * short) / long : shortSide;
  const rounded = target % 1 === 0.5 ? 2 * Math.round(target / 2) : Math.round(target);
  if (rounded === short) return { width, height };
  const [newShort, newLong] = [Math.max(1, rounded), Math.trunc((target * long) / short)];
  return width < height ? { width: newShort, height: newLong } : { width: newLong, height: newShort };
}

export function fasterRcnnInputSize({ width, height }: PhotoSize, [shortSide, longSide]: InputSize): PhotoSize {
  const scale = shortSide / Math.min(width, height);
  const sides = height < width ? [scale * width, shortSide] : [shortSide, scale * height];
  const shrink = Math.min(1, longSide / Math.max(...sides));
  const [newWidth, newHeight] = sides.map((side) => Math.max(1, Math.trunc(side * shrink + 0.5)));
  return { width: newWidth, height: newHeight };
}

export function resizedByPreprocessor(pixels: Pixels, settings: Preprocessor, inputSize?: InputSize): Pixels {
  const { size, do_resize } = settings;
  const fixed = do_resize && typeof size === 'object' && 'width' in size ? size : pixels;
  const target = inputSize ? detrInputSize(pixels, inputSize) : fixed;
  return resizeLikePillow(pixels, target, filterOf(settings));
}

export function normalizedInput(pixels: Pixels, settings: Preprocessor): ModelInput {
  return inputOf(normalizedPlanes(pixels, settings), pixels);
}

export function fasterRcnnInput(
  pixels: Pixels,
  { model, input }: FasterRcnnSettings,
  inputSize: InputSize,
): ModelInput {
  const size = fasterRcnnInputSize(pixels, inputSize);
  const area = size.width * size.height;
  const data = new Float32Array(3 * area);
  for (let channel = 0; channel < 3; channel++) {
    const plane = interpolateLikeTorch(pixels, input.format === 'BGR' ? 2 - channel : channel, size);
    const [mean, spread] = [Math.fround(model.pixel_mean[channel]), model.pixel_std[channel]];
    for (let index = 0; index < area; index++) data[channel * area + index] = (plane[index] - mean) / spread;
  }
  return inputOf(data, size);
}

function inputOf(data: Float32Array, { width, height }: PhotoSize): ModelInput {
  return { data, dims: [1, 3, height, width], width, height };
}
