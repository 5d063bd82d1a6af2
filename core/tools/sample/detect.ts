// A make-believe detector: boxes, classes, confidences, and features that reflect what each box covers.
import { Random } from '../../base/random.ts';
import type { ImageRecord } from '../../data/images/record.ts';
import { toFloat16 } from '../../formats/arrays/array-values.ts';
import { ndarray, type NdArray } from '../../formats/arrays/ndarray.ts';
import {
  between,
  COLOURS,
  GROUNDS,
  pick,
  SCENE_HEIGHT,
  SCENE_WIDTH,
  SHAPES,
  type Figure,
  type Scene,
} from './scene.ts';

const BOXES_PER_IMAGE = 36;
/** The width that UNITER's models expect. */
const FEATURE_DIM = 2048;

/** What the detector can name, in the order of its class ids. */
export const CLASS_NAMES: readonly string[] = [...SHAPES, 'ground'];

interface Detection {
  /** Pixel x1, y1, x2, y2. */
  box: number[];
  conf: number;
  label: string;
  /** What it covers, and how strongly each shows in the features. */
  traits: [name: string, weight: number][];
}

/** A fixed direction for each trait. */
const DIRECTIONS = new Map(
  [...SHAPES, ...Object.keys(COLOURS), ...Object.keys(GROUNDS)].map((trait, index) => {
    const random = new Random(0, index);
    return [trait, Float32Array.from({ length: FEATURE_DIM }, () => random.normal())];
  }),
);

export function detectRegions(scene: Scene, random: Random): ImageRecord {
  const detections = scene.figures.flatMap((figure) => [
    detectionOf(figure, 0.03, between(0.7, 0.99, random), scene, random),
    // Larger figures attract more second guesses.
    ...Array.from({ length: Math.floor(figure.radius / 14) }, () =>
      detectionOf(figure, 0.25, between(0.08, 0.55, random), scene, random),
    ),
  ]);
  while (detections.length < BOXES_PER_IMAGE) detections.push(strayDetection(scene, random));
  detections.sort((a, b) => b.conf - a.conf);

  const features = new Float32Array(detections.length * FEATURE_DIM);
  detections.forEach((detection, row) => features.set(featuresOf(detection, random), row * FEATURE_DIM));
  const halves = (columns: number, values: ArrayLike<number>): NdArray =>
    toFloat16(ndarray('float32', [detections.length, columns], new Float32Array(values)));
  const classes = BigInt64Array.from(detections, ({ label }) => BigInt(CLASS_NAMES.indexOf(label)));
  return new Map([
    ['norm_bb', halves(6, detections.flatMap(normalizedBox))],
    ['features', halves(FEATURE_DIM, features)],
    [
      'conf',
      halves(
        1,
        detections.map(({ conf }) => conf),
      ),
    ],
    ['objects_id', ndarray('int64', [detections.length], classes)],
  ]);
}

function detectionOf(
  { shape, colour, x, y, radius }: Figure,
  slack: number,
  conf: number,
  scene: Scene,
  random: Random,
): Detection {
  const box = [x - radius, y - radius, x + radius, y + radius].map(
    (edge) => edge + between(-slack, slack, random) * radius,
  );
  return {
    box,
    conf,
    label: shape,
    traits: [
      [shape, 1],
      [colour, 1],
      [scene.ground, 0.2 + slack],
    ],
  };
}

function strayDetection(scene: Scene, random: Random): Detection {
  const near = pick(scene.figures, random);
  const [width, height] = [between(80, 260, random), between(80, 220, random)];
  const [x, y] = [near.x - between(0, width, random), near.y - between(0, height, random)];
  const traits: Detection['traits'] = [
    [scene.ground, 1],
    [near.shape, 0.4],
    [near.colour, 0.4],
  ];
  return { box: [x, y, x + width, y + height], conf: between(0.01, 0.21, random), label: 'ground', traits };
}

function normalizedBox({ box }: Detection): number[] {
  const [x1, y1, x2, y2] = box.map((edge, index) =>
    Math.min(1, Math.max(0, edge / (index % 2 ? SCENE_HEIGHT : SCENE_WIDTH))),
  );
  return [x1, y1, x2, y2, x2 - x1, y2 - y1];
}

/** Sparse and never negative, like the output of a ReLU. */
function featuresOf({ traits }: Detection, random: Random): Float32Array {
  const values = new Float32Array(FEATURE_DIM);
  for (const [trait, weight] of traits)
    DIRECTIONS.get(trait)?.forEach((value, index) => (values[index] += value * weight));
  return values.map((value) => Math.max(0, value - 1.5 + random.fraction()));
}
