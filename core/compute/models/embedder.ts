// Texts and photos to unit vectors, with an ONNX model.
import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { BoxwoodError, toBoxwoodError } from '../../base/errors.ts';
import { threadCount } from '../../base/threads/pool.ts';
import { unitRows } from '../vectors/maths.ts';
import type { EmbeddingModel } from './model.ts';
import { TextTokens } from './text-tokens.ts';
import { loadTransformers, type LoadOptions, type ModelClass, type Tensor, type Tensors } from './transformers.ts';

export type Modality = 'text' | 'image';

/** Models with one tower for each modality. Any other is loaded whole. */
const TOWERS: Record<string, Record<Modality, ModelClass> | undefined> = {
  clip: { text: 'CLIPTextModelWithProjection', image: 'CLIPVisionModelWithProjection' },
  siglip: { text: 'SiglipTextModel', image: 'SiglipVisionModel' },
};
const POOLED_OUTPUTS = ['text_embeds', 'image_embeds', 'sentence_embedding'];
const MODEL_HINT =
  'It must be a folder or a hub model with ONNX weights, such as Xenova/all-MiniLM-L6-v2 for texts, or Xenova/clip-vit-base-patch32 for texts and photos.';

export interface Embedder {
  /** Absent for photos. */
  tokens?: Pick<TextTokens, 'limit' | 'cutCount'>;
  /** A text as it is, or a photo's file or bytes decoded. A failure is this item's alone. */
  prepare(item: string | Uint8Array): Promise<unknown>;
  /** A unit vector for each prepared item, end to end. */
  embed(prepared: unknown[]): Promise<Float32Array>;
  close(): Promise<unknown>;
}

/** Whether the model takes photos. One that cannot be loaded says why when it is opened. */
export async function takesPhotos(name: string): Promise<boolean> {
  const config = await loadTransformers()
    .AutoConfig.from_pretrained(name, {})
    .catch(() => ({ model_type: '' }));
  return Object.hasOwn(TOWERS, config.model_type ?? '') || ['image_size', 'num_channels'].some((key) => key in config);
}

export async function openEmbedder(
  model: EmbeddingModel,
  modality: Modality,
  threads: number | undefined,
  context: Context,
): Promise<Embedder> {
  const { name, pooling } = model;
  const library = loadTransformers();
  const failure = (doing: string, cause: unknown): BoxwoodError =>
    new BoxwoodError(
      'unavailable',
      `The model ${name} cannot ${doing}: ${(cause as Error).message}`,
      {},
      { hint: MODEL_HINT, cause },
    );
  const options: LoadOptions = {
    progress_callback({ status, loaded = 0, total }) {
      if (status === 'progress') context.progress({ stage: `Loading ${name}`, done: loaded, total, unit: 'bytes' });
    },
  };

  async function readPhoto(photo: string | Uint8Array): Promise<unknown> {
    const path = typeof photo === 'string' ? photo : undefined;
    try {
      const bytes = typeof photo === 'string' ? readFileSync(photo) : new Uint8Array(photo);
      return await library.RawImage.fromBlob(new Blob([bytes]));
    } catch (cause) {
      if ((cause as NodeJS.ErrnoException).syscall) throw toBoxwoodError(cause, { path });
      throw new BoxwoodError(
        'corrupt',
        `the photo cannot be decoded: ${(cause as Error).message}`,
        { path },
        { cause },
      );
    }
  }

  try {
    const config = await library.AutoConfig.from_pretrained(name, options);
    const type = config.model_type ?? '';
    const tokens =
      modality === 'text'
        ? new TextTokens(await library.AutoTokenizer.from_pretrained(name, options), config)
        : undefined;
    const encode = tokens
      ? (texts: unknown[]): Tensors => tokens.encode(texts as string[])
      : await library.AutoImageProcessor.from_pretrained(name, options);
    const session = {
      ...options,
      dtype: 'fp32',
      session_options: { intraOpNumThreads: threadCount(threads) },
    } as const;
    const run = await library[TOWERS[type]?.[modality] ?? 'AutoModel'].from_pretrained(name, session);
    return {
      tokens,
      prepare: (item) => (modality === 'image' ? readPhoto(item) : Promise.resolve(item)),
      async embed(prepared) {
        try {
          const inputs = await encode(prepared);
          const outputs = await run(inputs);
          const pooled = [...POOLED_OUTPUTS, ...(type === 'siglip' ? ['pooler_output'] : [])]
            .map((key) => outputs[key])
            .find(Boolean);
          const vectors = pooled
            ? Float32Array.from(pooled.data as Float32Array)
            : pool(outputs.last_hidden_state, inputs.attention_mask, pooling);
          return unitRows(vectors, vectors.length / prepared.length);
        } catch (cause) {
          throw failure(`embed these ${modality}s`, cause);
        }
      },
      close: () => run.dispose(),
    };
  } catch (cause) {
    throw failure(`be loaded for ${modality}s`, cause);
  }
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
