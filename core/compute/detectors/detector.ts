// What all detectors have in common.
import type { NdArray } from '../../formats/arrays/ndarray.ts';
import type { PhotoSize, Pixels } from '../../formats/photos/pixels.ts';

export const DEFAULT_DETECTOR = 'facebook/detr-resnet-50';
/** As in UNITER's files. */
export const MOST_BOXES = 100;
export const BOX_RULES = ['uniter', 'lxmert'] as const;

export type BoxRule = (typeof BOX_RULES)[number];

/** A photo is scaled until its short side has the first length, or its long side the second. */
export type InputSize = [shortSide: number, longSide: number];

/** All that decides a photo's regions. An image DB records it. */
export interface DetectorFacts {
  /** On the Hugging Face hub, or the absolute path of a folder or an ONNX file. */
  name: string;
  kind: 'detr' | 'faster-rcnn' | 'onnx';
  /** Only a Faster R-CNN has one. */
  rule?: BoxRule;
  /** Absent where the model's own files decide it in another way. */
  inputSize?: InputSize;
  /** A SHA-256 of the weights and the settings, by which the model is known under another name. */
  weights: string;
}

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
  /** Throws `bad-value` for a photo that has no regions. Any other error is the model's. */
  detect(pixels: Pixels): Promise<Detection>;
  /** The feature of any box in the photo, in its pixels. Absent where a model describes only the boxes that it finds. */
  describe?(pixels: Pixels, box: Box): Promise<Float32Array>;
  close(): Promise<unknown>;
}
