// A model that was exported to ONNX, run by transformers.js.
import type { Context } from '../../base/context.ts';
import { decodePixels } from '../../formats/photos/pixels.ts';
import { loadOnProvider, type SessionSettings } from '../onnx/providers.ts';
import type { Modality, Network } from './network.ts';
import { TextTokens } from './text-tokens.ts';
import { loadTransformers, withModelFiles, type ModelClass, type Tensors } from './transformers.ts';

/** Models with one tower for each modality. Any other is loaded whole. */
export const TOWERS: Record<string, Record<Modality, ModelClass> | undefined> = {
  clip: { text: 'CLIPTextModelWithProjection', image: 'CLIPVisionModelWithProjection' },
  siglip: { text: 'SiglipTextModel', image: 'SiglipVisionModel' },
};
const POOLED_OUTPUTS = ['text_embeds', 'image_embeds', 'sentence_embedding'];

export async function openExported(
  name: string,
  modality: Modality,
  settings: SessionSettings,
  context: Context,
): Promise<Network> {
  const library = loadTransformers();
  const load = <Loaded>(loader: (folder: string) => Promise<Loaded>): Promise<Loaded> =>
    withModelFiles(name, context, loader);
  const config = await load((folder) => library.AutoConfig.from_pretrained(folder, {}));
  const type = config.model_type ?? '';
  const tokens =
    modality === 'text'
      ? new TextTokens(await load((folder) => library.AutoTokenizer.from_pretrained(folder, {})), config)
      : undefined;
  const encode = tokens
    ? (texts: unknown[]): Tensors => tokens.encode(texts as string[])
    : await load((folder) => library.AutoImageProcessor.from_pretrained(folder, {}));
  const network = await loadOnProvider(settings, async (session_options) => {
    const tower = library[TOWERS[type]?.[modality] ?? 'AutoModel'];
    const model = await load((folder) => tower.from_pretrained(folder, { dtype: 'fp32', session_options }));
    return {
      run: (inputs: Tensors) => model(inputs),
      endProfiling: () => Object.values(model.sessions).forEach((session) => session.endProfiling()),
      release: () => model.dispose(),
    };
  });
  const pooled = [...POOLED_OUTPUTS, ...(type === 'siglip' ? ['pooler_output'] : [])];
  return {
    tokens,
    async prepare(item) {
      if (typeof item === 'string') return item;
      // The library's own decoder does so, and stores that were made with it must stay comparable.
      const { rgb, width, height } = await decodePixels(item, { appliesProfile: true });
      return new library.RawImage(new Uint8ClampedArray(rgb.buffer, rgb.byteOffset, rgb.length), width, height, 3);
    },
    async run(prepared) {
      const inputs = await encode(prepared);
      const outputs = await network.run(inputs);
      const vectors = pooled.map((key) => outputs[key]).find(Boolean);
      return { vectors, states: outputs.last_hidden_state, mask: inputs.attention_mask };
    },
    close: () => network.close(),
  };
}
