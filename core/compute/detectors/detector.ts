// What all detectors have in common.
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { PhotoSize, Pixels } from '../../formats/photos/pixels.ts';
import type { DetectorFacts } from '../models/detector-facts.ts';

export const DEFAULT_DETECTOR = 'facebook/detr-resnet-50';
/** As in UNITER's files. */
export const MOST_BOXES = 100;

/** Plain data, from which a worker opens the detector. */
export interface DetectorSpec {
  facts: DetectorFacts;
  files: { weights: string; config?: string; preprocessor?: string };
  /** Names by `objects_id`. Column 0 of `soft_labels` is the background, which has none, so class k is column k + 1. */
  classes?: string[];
  /** Names by `attrs_id`. */
  attributes?: string[];
}

/** Left, top, right and bottom. */
export type Box = [number, number, number, number];

/** A row for each box, the most confident first. `recordOfRegions` makes an image record of it. */
export interface Detection {
  /** In pixels of the upright photo. */
  boxes: NdArray;
  size: PhotoSize;
  features: NdArray;
  conf: NdArray;
  /** `soft_labels` and the like, by their stored names. */
  labels: Record<string, NdArray>;
}

export interface Detector {
  /**
   * Throws `bad-value` for a photo that has no regions. Any other error is the model's. A slow detector calls
   * `throwIfStopped` between its steps.
   */
  detect(pixels: Pixels, throwIfStopped?: () => void): Promise<Detection>;
  /** The feature of any box in the photo, in its pixels. Absent where a model describes only the boxes that it finds. */
  describe?(pixels: Pixels, box: Box): Promise<Float32Array>;
  close(): Promise<unknown>;
}
