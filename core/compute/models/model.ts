import { join } from 'node:path';
import { cacheFolder } from '../../setup/places.js';
import type { DetectorFacts } from './detector-facts.ts';

export const DEFAULT_MODELS = { text: 'Xenova/all-MiniLM-L6-v2', image: 'facebook/dinov2-small' };
export const MODEL_HINT = `It must be a DINOv2, such as ${DEFAULT_MODELS.image} for photos, or have ONNX weights, such as ${DEFAULT_MODELS.text} for texts, or Xenova/clip-vit-base-patch32 for both.`;

/** The model that made some vectors, and so must make their queries. */
export interface EmbeddingModel {
  /** On the Hugging Face hub, or a folder. */
  name: string;
  pooling: 'mean' | 'cls';
  /** A fingerprint for each file of weights, by which the model is known under another name. */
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
