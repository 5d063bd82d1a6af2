// The part of @huggingface/transformers that is used. It is not installed with Boxwood, so its own types are absent.
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { ensureTransformers } from '../../setup/transformers.js';
import { downloadedModelsFolder } from './model.ts';

export interface Tensor {
  dims: number[];
  data: ArrayLike<number | bigint>;
}

export type Tensors = Record<string, Tensor | undefined>;
export type Model = ((inputs: Tensors) => Promise<Tensors>) & { dispose(): Promise<unknown> };
export type ImageProcessor = (images: unknown[]) => Promise<Tensors>;

export interface Tokenizer {
  (texts: string[], options: { padding: true | 'max_length'; truncation: true; max_length: number }): Tensors;
  encode(text: string, options?: { add_special_tokens: boolean }): number[];
  model_max_length: number;
}

export interface ModelConfig {
  model_type?: string;
  max_position_embeddings?: number;
  text_config?: ModelConfig;
}

export interface LoadOptions {
  dtype?: 'fp32';
  session_options?: { intraOpNumThreads: number };
  progress_callback?: (update: { status: string; loaded?: number; total?: number }) => void;
}

interface Loader<Loaded> {
  from_pretrained(name: string, options: LoadOptions): Promise<Loaded>;
}

export type ModelClass =
  | 'AutoModel'
  | 'CLIPTextModelWithProjection'
  | 'CLIPVisionModelWithProjection'
  | 'SiglipTextModel'
  | 'SiglipVisionModel';

export interface Transformers extends Record<ModelClass, Loader<Model>> {
  env: { cacheDir: string; remoteHost: string; allowRemoteModels: boolean };
  AutoConfig: Loader<ModelConfig>;
  AutoTokenizer: Loader<Tokenizer>;
  AutoImageProcessor: Loader<ImageProcessor>;
  RawImage: { fromBlob(blob: Blob): Promise<unknown> };
}

export function loadTransformers(): Transformers {
  const library = createRequire(join(ensureTransformers(), 'package.json'))(
    '@huggingface/transformers',
  ) as Transformers;
  library.env.cacheDir = downloadedModelsFolder();
  library.env.remoteHost = `${(process.env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '')}/`;
  library.env.allowRemoteModels = !/^(1|true|yes|on)$/i.test(process.env.HF_HUB_OFFLINE ?? '');
  return library;
}
