// Texts and photos to unit vectors.
import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { SetupError } from '../../setup/steps.js';
import { requireModelsCanRun } from '../../setup/transformers.js';
import type { SessionSettings } from '../onnx/session.ts';
import { WEIGHTS_FILES } from '../onnx/weights.ts';
import { unitRows } from '../vectors/maths.ts';
import { openExported, TOWERS } from './exported-network.ts';
import { findModelFile, requireModelFile } from './model-files.ts';
import { MODEL_HINT, type EmbeddingModel } from './model.ts';
import type { Modality, Network } from './network.ts';
import type { ModelConfig, Tensor } from './transformers.ts';

export type { Modality };

const DINOV2 = /^dinov2(_with_registers)?$/;

export interface Embedder extends Pick<Network, 'tokens' | 'close'> {
  /** A text as it is, or a photo's file or bytes decoded. A failure is this item's alone. */
  prepare(item: string | Uint8Array): Promise<unknown>;
  /** A unit vector for each prepared item, end to end. */
  embed(prepared: unknown[]): Promise<Float32Array>;
}

async function configOf(name: string, context: Context): Promise<ModelConfig> {
  // Every use of a model starts here.
  requireModelsCanRun();
  return Object(readPlainJsonFile(await requireModelFile(name, ['config.json'], context, MODEL_HINT))) as ModelConfig;
}

export async function takesPhotos(name: string, context: Context): Promise<boolean> {
  return modalitiesIn(await configOf(name, context)).includes('image');
}

/** Without the network. A model that is not on this machine may take either. */
export function modalitiesOf(name: string): Modality[] {
  const file = findModelFile(name, ['config.json']);
  return file ? modalitiesIn(Object(readPlainJsonFile(file)) as ModelConfig) : ['text', 'image'];
}

function modalitiesIn(config: ModelConfig): Modality[] {
  if (Object.hasOwn(TOWERS, config.model_type ?? '')) return ['text', 'image'];
  return ['image_size', 'num_channels'].some((key) => key in config) ? ['image'] : ['text'];
}

export async function requireTakesTexts(name: string, context: Context): Promise<void> {
  if (!DINOV2.test((await configOf(name, context)).model_type ?? '')) return;
  const hint = 'To compare photos with texts, embed them with a model such as Xenova/clip-vit-base-patch32.';
  throw new BoxwoodError('usage', `The model ${name} takes only photos, and no texts`, {}, { hint });
}

/** The weights of a DINOv2 that was not exported to ONNX. Undefined for any other model. */
async function dinov2Weights(name: string, context: Context): Promise<string | undefined> {
  if (!DINOV2.test((await configOf(name, context)).model_type ?? '')) return undefined;
  const file = await requireModelFile(name, ['onnx/model.onnx', ...WEIGHTS_FILES], context);
  return file.endsWith('.onnx') ? undefined : file;
}

/** Where none is asked for. DINOv2 was trained on its class token. */
export async function usualPooling(
  name: string,
  modality: Modality,
  context: Context,
): Promise<EmbeddingModel['pooling']> {
  return modality === 'image' && (await dinov2Weights(name, context)) ? 'cls' : 'mean';
}

async function openNetwork(
  name: string,
  modality: Modality,
  settings: SessionSettings,
  context: Context,
): Promise<Network> {
  if (modality === 'text') await requireTakesTexts(name, context);
  const weights = await dinov2Weights(name, context);
  if (!weights) return openExported(name, modality, settings, context);
  return (await import('./dinov2.ts')).openDinov2(name, weights, settings, context);
}

export async function openEmbedder(
  { name, pooling }: Pick<EmbeddingModel, 'name' | 'pooling'>,
  modality: Modality,
  settings: SessionSettings,
  context: Context,
): Promise<Embedder> {
  const failure = (doing: string, cause: unknown): unknown => {
    if (cause instanceof BoxwoodError || cause instanceof SetupError) return cause;
    const reason = `The model ${name} cannot ${doing}: ${(cause as Error).message}`;
    return new BoxwoodError('unavailable', reason, {}, { hint: MODEL_HINT, cause });
  };
  const network = await openNetwork(name, modality, settings, context).catch((cause: unknown) => {
    context.signal.throwIfAborted();
    throw failure(`be loaded for ${modality}s`, cause);
  });
  return {
    tokens: network.tokens,
    async prepare(item) {
      if (modality === 'text') return network.prepare(item);
      const path = typeof item === 'string' ? item : undefined;
      const bytes = typeof item === 'string' ? at({ path }, () => readFileSync(item)) : item;
      return network.prepare(bytes).catch((cause: unknown) => {
        const { code, reason } = toBoxwoodError(cause);
        if (code === 'corrupt' || code === 'limit-exceeded') throw toBoxwoodError(cause, { path });
        // Programs know a photo that was skipped by this code.
        throw new BoxwoodError('corrupt', `the photo cannot be decoded: ${reason}`, { path }, { cause });
      });
    },
    async embed(prepared) {
      try {
        const { vectors, states, mask } = await network.run(prepared);
        const values = vectors ? Float32Array.from(vectors.data as Float32Array) : pool(states, mask, pooling);
        return unitRows(values, values.length / prepared.length);
      } catch (cause) {
        throw failure(`embed these ${modality}s`, cause);
      }
    },
    close: () => network.close(),
  };
}

/** The sum over each item's tokens, without padding, points the same way as their mean. */
function pool(states: Tensor | undefined, mask: Tensor | undefined, pooling: EmbeddingModel['pooling']): Float32Array {
  if (states?.dims.length !== 3) throw new Error('it gives neither embeddings nor a state for each token');
  const [items, tokens, dim] = states.dims;
  const values = states.data as Float32Array;
  const sums = new Float32Array(items * dim);
  for (let item = 0; item < items; item++) {
    for (let token = item * tokens; token < item * tokens + (pooling === 'cls' ? 1 : tokens); token++) {
      if (mask && !mask.data[token]) continue;
      for (let column = 0; column < dim; column++) sums[item * dim + column] += values[token * dim + column];
    }
  }
  return sums;
}
