// A DINOv2 with seeded random weights and vectors 12 wide.
import { join } from 'node:path';
import { writeJson } from './texts.ts';
import { TinyWeights } from './tiny-detectors.ts';

/** `change` may spoil the tensors before they are written. */
export function writeTinyDinov2(folder, { config = {}, preprocessor = {}, root = '', change = (_weights) => {} } = {}) {
  const [weights, width] = [new TinyWeights(1), 12];
  weights.add(`${root}embeddings.cls_token`, [1, 1, width], 0.2);
  weights.add(`${root}embeddings.mask_token`, [1, width], 1);
  weights.add(`${root}embeddings.position_embeddings`, [1, 1 + 7 * 7, width], 1);
  if (config.num_register_tokens) {
    weights.add(`${root}embeddings.register_tokens`, [1, config.num_register_tokens, width], 1);
  }
  weights.layer(`${root}embeddings.patch_embeddings.projection`, [width, 3, 4, 4]);
  for (const layer of [0, 1].map((number) => `${root}encoder.layer.${number}`)) {
    for (const part of ['attention.query', 'attention.key', 'attention.value', 'output.dense'])
      weights.layer(`${layer}.attention.${part}`, [width, width], 1.5);
    for (const step of [1, 2]) {
      weights.norm(`${layer}.norm${step}`, width);
      weights.add(`${layer}.layer_scale${step}.lambda1`, [width], 0.5, 1);
    }
    const isGated = config.use_swiglu_ffn;
    weights.layer(`${layer}.mlp.${isGated ? 'weights_in' : 'fc1'}`, [isGated ? 32 : 24, width]);
    weights.layer(`${layer}.mlp.${isGated ? 'weights_out' : 'fc2'}`, [width, isGated ? 16 : 24]);
  }
  weights.norm(`${root}layernorm`, width);
  change(weights);
  weights.write(folder);
  const counts = { hidden_size: width, num_hidden_layers: 2, num_attention_heads: 3, mlp_ratio: 2 };
  writeJson(join(folder, 'config.json'), { model_type: 'dinov2', ...counts, patch_size: 4, image_size: 28, ...config });
  writeJson(join(folder, 'preprocessor_config.json'), {
    image_processor_type: 'BitImageProcessor',
    size: { shortest_edge: 23 },
    crop_size: { height: 20, width: 20 },
    resample: 3,
    image_mean: [0.485, 0.456, 0.406],
    image_std: [0.229, 0.224, 0.225],
    ...preprocessor,
  });
  return folder;
}
