// DETR's boxes, each with the mean of the backbone's map inside it as its feature.
import type { PhotoSize, Pixels } from '../../formats/photos/pixels.ts';
import { openSession, type SessionSettings, type Tensor } from '../onnx/session.ts';
import { Weights } from '../onnx/weights.ts';
import {
  arrayOfBoxes,
  boxAround,
  boxAt,
  ClassScores,
  clipBox,
  pickScores,
  rowsByScore,
  scaleBox,
  UNIT_SIZE,
} from './boxes.ts';
import { MOST_BOXES, type Box, type Detector, type DetectorSpec } from './detector.ts';
import { detrGraph, poolingGraph } from './detr-graph.ts';
import { normalizedInput, resizedByPreprocessor } from './model-input.ts';
import { readDetrSettings, readPreprocessor } from './settings.ts';
import { ndarray } from '../../formats/arrays/ndarray.ts';

/** The mean of RoiAlign's 7 × 7 bins, at 2 × 2 samples a bin, is the mean of this many samples each way. */
const SAMPLES = 14;

export async function openDetr({ facts, files }: DetectorSpec, settings: SessionSettings): Promise<Detector> {
  const preprocessor = readPreprocessor(files.preprocessor);
  const { graph, tokenWidth, halvings } = detrGraph(new Weights(files.weights), readDetrSettings(files.config ?? ''));
  const network = await openSession(graph, settings);
  const pooling = await openSession(poolingGraph(), { provider: 'cpu', threads: 1 });

  function look(photo: Pixels): Promise<Record<string, Tensor>> {
    const pixels = normalizedInput(resizedByPreprocessor(photo, preprocessor, facts.inputSize), preprocessor);
    const [width, height] = [pixels.width, pixels.height].map((side) => Math.ceil(side / 2 ** halvings));
    return network.run({ pixels, positions: sinePositions({ width, height }, tokenWidth) });
  }

  /** The boxes are shares of the photo's sides. */
  async function pool({ data, dims: [, channels, height, width] }: Tensor, boxes: Box[]): Promise<Tensor> {
    const map = { data, dims: [channels, height * width] };
    return (await pooling.run({ shares: cellShares(boxes, { width, height }), map })).features;
  }

  return {
    async detect(photo) {
      const { map, probabilities, boxes: centres } = await look(photo);
      const scores = new ClassScores(probabilities.data, probabilities.dims[2]);
      const rows = rowsByScore(scores.best).slice(0, MOST_BOXES);
      const boxes = rows.map((row) => clipBox(boxAround(...boxAt(centres.data, row)), UNIT_SIZE));
      const features = await pool(map, boxes);
      return {
        boxes: arrayOfBoxes(boxes.map((box) => scaleBox(box, UNIT_SIZE, photo))),
        size: { width: photo.width, height: photo.height },
        features: ndarray('float32', [...features.dims], features.data),
        conf: pickScores(scores.best, rows),
        labels: { soft_labels: scores.softLabels(rows) },
      };
    },
    describe: async (photo, box) => (await pool((await look(photo)).map, [scaleBox(box, photo, UNIT_SIZE)])).data,
    close: () => Promise.all([network.close(), pooling.close()]),
  };
}

/** For each cell, sines and cosines of its row, and then of its column. */
function sinePositions({ width, height }: PhotoSize, tokenWidth: number): Tensor {
  const half = tokenWidth / 2;
  const wavesOf = (length: number): Float32Array[] =>
    Array.from({ length }, (_, place) =>
      Float32Array.from({ length: half }, (_, channel) => {
        const angle = (2 * Math.PI * (place + 1)) / (length + 1e-6) / 10_000 ** ((channel & ~1) / half);
        return channel % 2 ? Math.cos(angle) : Math.sin(angle);
      }),
    );
  const [rows, columns, data] = [wavesOf(height), wavesOf(width), new Float32Array(width * height * tokenWidth)];
  for (let cell = 0; cell < width * height; cell++) {
    data.set(rows[Math.floor(cell / width)], cell * tokenWidth);
    data.set(columns[cell % width], cell * tokenWidth + half);
  }
  return { data, dims: [1, width * height, tokenWidth] };
}

/** What each cell gives to each box's mean. One product with this takes a tenth of the time of RoiAlign. */
function cellShares(boxes: Box[], { width, height }: PhotoSize): Tensor {
  const along = (start: number, end: number, length: number): Float64Array => {
    const shares = new Float64Array(length);
    for (let sample = 0; sample < SAMPLES; sample++) {
      const place = (start + ((sample + 0.5) * (end - start)) / SAMPLES) * length - 0.5;
      const within = Math.min(Math.max(place, 0), length - 1);
      const low = Math.floor(within);
      shares[low] += (1 - (within - low)) / SAMPLES;
      if (within > low) shares[low + 1] += (within - low) / SAMPLES;
    }
    return shares;
  };
  const data = new Float32Array(boxes.length * height * width);
  let index = 0;
  for (const [left, top, right, bottom] of boxes) {
    const columns = along(left, right, width);
    for (const row of along(top, bottom, height)) for (const column of columns) data[index++] = row * column;
  }
  return { data, dims: [boxes.length, height * width] };
}
