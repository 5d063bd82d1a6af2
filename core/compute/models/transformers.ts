// The part of @huggingface/transformers that is used. It is not installed with Boxwood, so its own types are absent.
import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { runtimePackage } from '../onnx/runtime-package.ts';
import { findModelFile, requireModelFile } from './model-files.ts';
import { MODEL_HINT } from './model.ts';

export interface Tensor {
  dims: readonly number[];
  data: ArrayLike<number | bigint>;
}

export type Tensors = Record<string, Tensor | undefined>;
export type Model = ((inputs: Tensors) => Promise<Tensors>) & {
  sessions: Record<string, { endProfiling(): void }>;
  dispose(): Promise<unknown>;
};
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
  session_options?: object;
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
  env: object;
  AutoConfig: Loader<ModelConfig>;
  AutoTokenizer: Loader<Tokenizer>;
  AutoImageProcessor: Loader<ImageProcessor>;
  RawImage: new (values: Uint8ClampedArray, width: number, height: number, channels: number) => unknown;
}

/** Its errors are thrown too, and the log would print a model's whole input. */
const NO_LOGS = 50;
/** The library asks for it, and does without it. */
const OPTIONAL_FILE = 'generation_config.json';

/** For each load under way, the made-up folder in which the library looks, and what finds a file of it. */
const loads = new Map<string, (file: string) => Promise<string | undefined>>();
let loadCount = 0;

/** Only the library knows which files a model needs, so its cache is where it asks us for them. */
const customCache = {
  async match(key: string): Promise<Response | string | undefined> {
    // It asks by a path, and by a URL.
    const [, folder = '', file = ''] = /(\/boxwood-model-\d+)\/(?:resolve\/main\/)?(.*)/.exec(key) ?? [];
    const path = await loads.get(folder)?.(file);
    return path?.endsWith('.json') ? new Response(readFileSync(path)) : path;
  },
  put(): void {},
};

export function loadTransformers(): Transformers {
  const library = runtimePackage<Transformers>('@huggingface/transformers');
  Object.assign(library.env, { allowRemoteModels: false, useCustomCache: true, customCache, logLevel: NO_LOGS });
  return library;
}

/** `load` gets a folder to hand to the library, whose files are those of the model `name`. */
export function withModelFiles<T>(name: string, context: Context, load: (folder: string) => Promise<T>): Promise<T> {
  const folder = `/boxwood-model-${loadCount++}`;
  return new Promise<T>((resolve, reject) => {
    loads.set(folder, async (file) => {
      if (file === OPTIONAL_FILE) return findModelFile(name, [file]);
      // The library would swallow a failure. So that ends the load from here, and it gets no answer.
      return new Promise((answer) => void requireModelFile(name, [file], context, MODEL_HINT).then(answer, reject));
    });
    load(folder).then(resolve, reject);
  }).finally(() => loads.delete(folder));
}
