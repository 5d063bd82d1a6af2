import type { SessionSettings } from '../onnx/session.ts';
import type { Detector, DetectorSpec } from './detector.ts';
import { openDetr } from './detr.ts';
import { openFasterRcnn } from './faster-rcnn.ts';
import { openOnnxDetector } from './onnx-detector.ts';

const OPENERS = { detr: openDetr, 'faster-rcnn': openFasterRcnn, onnx: openOnnxDetector };

/** This checks every tensor. Opening and detecting block the thread for seconds. */
export function openDetector(spec: DetectorSpec, settings: SessionSettings): Promise<Detector> {
  return OPENERS[spec.facts.kind](spec, settings);
}
