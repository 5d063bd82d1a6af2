// A photo as a query among extracted regions, described by the detector that made them.
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { boxAt, overlapOf } from '../../compute/detectors/boxes.ts';
import type { Box, Detector, DetectorSpec } from '../../compute/detectors/detector.ts';
import { findDetector } from '../../compute/detectors/find-detector.ts';
import { openDetector } from '../../compute/detectors/open-detector.ts';
import type { EmbeddingModel, RegionOrigin } from '../../compute/models/model.ts';
import { meanOfRows } from '../../compute/vectors/maths.ts';
import { toFloat16, toFloat32, toNumbers } from '../../formats/arrays/array-values.ts';
import { sliceRows } from '../../formats/arrays/ndarray.ts';
import { withFile } from '../../formats/bytes/file-source.ts';
import { decodePixels, type Pixels } from '../../formats/photos/pixels.ts';
import { countBoxes } from '../images/box-rule.ts';
import { identityOf } from '../../compute/models/detector-facts.ts';
import { parseVariantName } from '../images/variants.ts';
import { checkModel } from './models.ts';
import { boxIn } from './query-box.ts';

/** Below this, the detector's nearest box is of something else. */
const LEAST_OVERLAP = 0.5;

export interface PhotoQuery {
  image: string;
  box?: string;
  model?: string;
  mixModels?: boolean;
  threads?: number;
}

export interface QueryVector {
  vector: Float32Array;
  /** The part of a photo that it stands for, in pixels. */
  box?: Box;
}

/** The window asks one query after another. */
let latest: { identity: string; detector: Detector } | undefined;

export async function detectQuery(
  query: PhotoQuery,
  path: string,
  model: EmbeddingModel & { regions: RegionOrigin },
  context: Context,
): Promise<QueryVector> {
  const { name, regions } = model;
  const photo = await readPhoto(query.image);
  const asked = query.box === undefined ? undefined : boxIn(query.box, photo);
  const { rule, inputSize } = regions.detector;
  const spec = await findDetector({ model: query.model ?? name, rule, inputSize }, context);
  const { name: foundName, ...facts } = spec.facts;
  checkModel(model, { name: foundName, regions: { ...regions, detector: facts } }, { path }, query.mixModels);
  const detector = await detectorOf(spec, query.threads);
  if (asked && detector.describe) return { vector: await detector.describe(photo, asked), box: asked };

  const detection = await detector.detect(photo);
  // As the image DB stores them, so that a photo finds itself exactly.
  const [features, conf] = [toFloat16(detection.features), toNumbers(toFloat16(detection.conf))];
  if (!asked && regions.pool === 'mean') {
    const count = countBoxes(conf, 'float16', parseVariantName(regions.variant)?.rule ?? { mode: 'all' });
    return { vector: toFloat32(meanOfRows(sliceRows(features, 0, count))) };
  }
  const corners = toFloat32(detection.boxes);
  const boxes = conf.map((_, row) => boxAt(corners, row));
  const row = asked ? nearestTo(asked, boxes, query.image) : 0;
  return { vector: toFloat32(sliceRows(features, row, row + 1)), box: boxes[row] };
}

export async function readPhoto(path: string): Promise<Pixels> {
  return decodePixels(withFile(path, (file) => file.read(0, file.size))).catch((error: unknown) => {
    throw toBoxwoodError(error, { path });
  });
}

async function detectorOf(spec: DetectorSpec, threads: number | undefined): Promise<Detector> {
  const identity = identityOf(spec.facts);
  // The detector that this replaces is not closed, since a query may still use it. The garbage collector frees it.
  if (latest?.identity !== identity)
    latest = { identity, detector: await openDetector(spec, { provider: 'cpu', threads: threadCount(threads) }) };
  return latest.detector;
}

function nearestTo(asked: Box, boxes: Box[], path: string): number {
  const overlaps = boxes.map((box) => overlapOf(asked, box));
  const row = overlaps.indexOf(Math.max(...overlaps));
  if (overlaps[row] >= LEAST_OVERLAP) return row;
  const reason = `this detector describes only the boxes that it finds, and none is near --box; the nearest is ${boxes[row].map(Math.round).join()}`;
  throw new BoxwoodError('bad-value', reason, { path });
}
