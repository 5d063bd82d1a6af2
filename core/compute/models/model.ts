import { join } from 'node:path';
import { cacheFolder } from '../../setup/places.js';
import type { DetectorFacts } from './detector-facts.ts';

/** The model that made some vectors, and so must make their queries. */
export interface EmbeddingModel {
  /** On the Hugging Face hub, or a folder. */
  name: string;
  pooling: 'mean' | 'cls';
  /** A fingerprint for each ONNX file, by which the model is known under another name. */
  weights?: Record<string, string>;
  /** Set where the model is a detector. */
  regions?: RegionOrigin;
}

/** How vectors were made from an image DB that Boxwood extracted. */
export interface RegionOrigin {
  detector: Omit<DetectorFacts, 'name'>;
  pool: 'mean' | 'regions';
  /** Its name says which boxes count. */
  variant: string;
}

export function downloadedModelsFolder(): string {
  return join(cacheFolder(), 'models');
}
