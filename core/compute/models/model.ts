import { join } from 'node:path';
import { cacheFolder } from '../../setup/places.js';

/** The model that made some vectors, and so must make their queries. */
export interface EmbeddingModel {
  /** On the Hugging Face hub, or a folder. */
  name: string;
  pooling: 'mean' | 'cls';
  /** A fingerprint for each ONNX file, by which the model is known under another name. */
  weights?: Record<string, string>;
}

export function downloadedModelsFolder(): string {
  return join(cacheFolder(), 'models');
}
