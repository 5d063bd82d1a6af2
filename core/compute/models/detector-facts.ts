// What tells one detector from another.

/** Whose way of choosing among a Faster R-CNN's boxes. */
export const DETECTOR_RULES = ['uniter', 'lxmert'] as const;

export type DetectorRule = (typeof DETECTOR_RULES)[number];

/** A photo is scaled until its short side has the first length, or its long side the second. */
export type InputSize = [shortSide: number, longSide: number];

/** All that decides a photo's regions. An image DB records it. */
export interface DetectorFacts {
  /** On the Hugging Face hub, or the absolute path of a folder or an ONNX file. */
  name: string;
  kind: 'detr' | 'faster-rcnn' | 'onnx';
  /** Only a Faster R-CNN has one. */
  rule?: DetectorRule;
  /** Absent where the model's own files decide it in another way. */
  inputSize?: InputSize;
  /** A SHA-256 of the weights and the settings, by which the model is known under another name. */
  weights: string;
}

/** The same for two detectors that give the same features. The name is no part of it, since weights can be moved. */
export function identityOf({ kind, weights, rule, inputSize }: Omit<DetectorFacts, 'name'>): string {
  return JSON.stringify([kind, weights, rule, inputSize]);
}

export function describeDetector({ name, weights, rule, inputSize }: DetectorFacts): string {
  const details = [
    rule && `rule ${rule}`,
    inputSize && `input size ${inputSize.join()}`,
    `weights ${weights.slice(0, 8)}`,
  ];
  return `${name} (${details.filter(Boolean).join(', ')})`;
}
