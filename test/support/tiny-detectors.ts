// Detectors with seeded random weights, which take milliseconds for a photo. Their boxes mean nothing.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Graph } from '../../core/compute/onnx/graph.ts';
import { elementCount } from '../../core/formats/arrays/ndarray.ts';
import { encodeSafetensorsHeader } from '../../core/formats/arrays/safetensors.ts';

export const TINY_CLASSES = ['cat', 'dog', 'bus'];

/** Tensors by name, as `{ shape, values }`. */
export class TinyWeights extends Map {
  #state;

  constructor(seed) {
    super();
    this.#state = seed + 1;
  }

  add(name, shape, spread, mean = 0) {
    const next = () => (this.#state = (this.#state * 48271) % 2147483647) / 2147483647;
    const values = Float32Array.from({ length: elementCount(shape) }, () => mean + spread * (2 * next() - 1));
    this.set(name, { shape, values });
  }

  layer(name, shape, gain = 1) {
    this.add(`${name}.weight`, shape, gain * Math.sqrt(3 / elementCount(shape.slice(1))));
    this.add(`${name}.bias`, [shape[0]], 0.1);
  }

  norm(name, width) {
    this.add(`${name}.weight`, [width], 0.2, 1);
    this.add(`${name}.bias`, [width], 0.1);
  }

  conv([name, norm], to, from, kernel) {
    this.add(`${name}.weight`, [to, from, kernel, kernel], Math.sqrt(3 / (from * kernel * kernel)));
    this.norm(norm, to);
    this.add(`${norm}.running_mean`, [to], 0.1);
    this.add(`${norm}.running_var`, [to], 0.2, 1);
  }

  /** `namesOf` takes a block and 1, 2, 3 or 'shortcut'. */
  stage(name, blocks, from, to, namesOf) {
    for (let number = 0; number < blocks; number++) {
      const block = `${name}.${number}`;
      if (number === 0) this.conv(namesOf(block, 'shortcut'), to, from, 1);
      this.conv(namesOf(block, 1), 4, number === 0 ? from : to, 1);
      this.conv(namesOf(block, 2), 4, 4, 3);
      this.conv(namesOf(block, 3), to, 4, 1);
    }
  }

  write(folder) {
    const shapes = Array.from(this, ([name, { shape }]) => [name, { dtype: 'float32', shape }]);
    const header = encodeSafetensorsHeader(Object.fromEntries(shapes), 1 << 16);
    const data = Array.from(this.values(), ({ values }) => Buffer.from(values.buffer));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'model.safetensors'), Buffer.concat([header, ...data]));
  }
}

/** 12 boxes, with features 32 wide. `change` may spoil the tensors before they are written. */
export function writeTinyDetr(folder, { seed = 1, change = (_weights) => {}, config = {} } = {}) {
  const [weights, backbone, width] = [new TinyWeights(seed), 'model.backbone.conv_encoder.model', 16];
  const namesOf = (block, part) =>
    part === 'shortcut'
      ? [`${block}.downsample.0`, `${block}.downsample.1`]
      : [`${block}.conv${part}`, `${block}.bn${part}`];
  weights.conv([`${backbone}.conv1`, `${backbone}.bn1`], 8, 3, 7);
  const widths = [8, 8, 16, 16, 32];
  for (const number of [1, 2, 3, 4])
    weights.stage(`${backbone}.layer${number}`, number === 4 ? 2 : 1, widths[number - 1], widths[number], namesOf);
  weights.layer('model.input_projection', [width, 32, 1, 1]);
  weights.add('model.query_position_embeddings.weight', [12, width], 4);
  for (const [side, steps] of [
    ['encoder', ['self_attn']],
    ['decoder', ['self_attn', 'encoder_attn']],
  ]) {
    const layer = `model.${side}.layers.0`;
    for (const step of steps) {
      for (const part of ['q', 'k', 'v', 'out']) weights.layer(`${layer}.${step}.${part}_proj`, [width, width], 2);
      weights.norm(`${layer}.${step}_layer_norm`, width);
    }
    weights.layer(`${layer}.fc1`, [24, width]);
    weights.layer(`${layer}.fc2`, [width, 24]);
    weights.norm(`${layer}.final_layer_norm`, width);
  }
  weights.norm('model.decoder.layernorm', width);
  weights.layer('class_labels_classifier', [TINY_CLASSES.length + 1, width]);
  for (const number of [0, 1, 2])
    weights.layer(`bbox_predictor.layers.${number}`, [number < 2 ? width : 4, width], 1.5);
  change(weights);
  weights.write(folder);
  const counts = { encoder_layers: 1, decoder_layers: 1, encoder_attention_heads: 2, decoder_attention_heads: 4 };
  const settings = { model_type: 'detr', ...counts, id2label: { ...TINY_CLASSES }, ...config };
  writeFileSync(join(folder, 'config.json'), JSON.stringify(settings));
  writeFileSync(join(folder, 'preprocessor_config.json'), '{"size": {"shortest_edge": 96, "longest_edge": 160}}');
  return folder;
}

/** Up to 20 proposals, of which LXMERT's rule keeps 5, with features 24 wide. `edit` may change the YAML. */
export function writeTinyFasterRcnn(folder, { seed = 1, change = (_weights) => {}, edit = (text) => text } = {}) {
  const weights = new TinyWeights(seed);
  const withNorm = (name) => [name, `${name}.norm`];
  const namesOf = (block, part) => withNorm(part === 'shortcut' ? `${block}.shortcut` : `${block}.conv${part}`);
  weights.conv(withNorm('backbone.stem.conv1'), 8, 3, 7);
  for (const [number, blocks] of [3, 4, 6].entries()) weights.stage(`backbone.res${number + 2}`, blocks, 8, 8, namesOf);
  weights.stage('roi_heads.res5', 3, 8, 24, namesOf);
  const anchors = Float32Array.of(-16, -16, 16, 16, -32, -16, 32, 16);
  weights.set('proposal_generator.anchor_generator.cell_anchors.0', { shape: [2, 4], values: anchors });
  weights.layer('proposal_generator.rpn_head.conv', [8, 8, 3, 3], 0.3);
  weights.layer('proposal_generator.rpn_head.objectness_logits', [2, 8, 1, 1]);
  weights.layer('proposal_generator.rpn_head.anchor_deltas', [8, 8, 1, 1], 0.2);
  const [predictor, classes] = ['roi_heads.box_predictor', TINY_CLASSES.length];
  weights.layer(`${predictor}.cls_score`, [classes + 1, 24], 0.3);
  weights.layer(`${predictor}.bbox_pred`, [4 * classes, 24], 0.3);
  weights.add(`${predictor}.cls_embedding.weight`, [classes + 1, 3], 1);
  weights.layer(`${predictor}.fc_attr`, [6, 27]);
  weights.layer(`${predictor}.attr_score`, [3, 6]);
  change(weights);
  weights.write(folder);
  const config = `model: {max_pool: true, pixel_mean: [103, 116, 123], pixel_std: [57, 57, 58]}
input: {min_size_test: 96, max_size_test: 160, format: BGR}
resnets: {depth: 50, num_groups: 1, stride_in_1x1: true}
anchor_generator: {offset: 0}
proposal_generator: {min_size: 0}
rpn: {pre_nms_topk_test: 100, post_nms_topk_test: 20, nms_thresh: 0.7, bbox_reg_weights: [1, 1, 1, 1]}
roi_heads: {num_classes: ${classes}, nms_thresh_test: [0.5, 0.6, 0.7]}
roi_box_head:
  {pooler_resolution: 4, res5halve: false, attr: true, num_attrs: 2, bbox_reg_weights: [10, 10, 5, 5], cls_agnostic_bbox_reg: false}
min_detections: 5
max_detections: 5
`;
  writeFileSync(join(folder, 'config.yaml'), edit(config));
  writeFileSync(join(folder, 'objects_vocab.txt'), `${TINY_CLASSES.join('\n')}\n`);
  writeFileSync(join(folder, 'attributes_vocab.txt'), 'small\nlarge\n');
  return folder;
}

/**
 * Its boxes are the four quarters of a photo that is resized to 32 × 32. A quarter's feature is its mean colour, from 0
 * to 1, and its score is its brightness. `outputs` renames outputs, or drops those that it maps to null.
 */
export function writeQuarterDetector(path, { outputs = {}, corners = 16, scoreScale = 1 } = {}) {
  const graph = new Graph();
  const pooled = graph.op('AveragePool', [graph.input('photo', [1, 3, 32, 32])], {
    kernel_shape: [16, 16],
    strides: [16, 16],
  });
  const features = graph.op('Transpose', [graph.op('Reshape', [pooled, graph.integers(3, 4)])]);
  const brightness = graph.op('ReduceMean', [features], { axes: [1], keepdims: 0 });
  const quarters = Float32Array.of(0, 0, 1, 1, 1, 0, 2, 1, 0, 1, 1, 2, 1, 1, 2, 2).map((edge) => edge * corners);
  const given = {
    boxes: graph.constant({ values: quarters, shape: [1, 4, 4] }),
    scores: graph.op('Mul', [brightness, graph.scalar(scoreScale)]),
    features,
    labels: graph.op('Cast', [graph.op('ArgMax', [features], { axis: 1, keepdims: 0 })], { to: 1 }),
  };
  for (const [name, value] of Object.entries(given))
    if (outputs[name] !== null) graph.output(outputs[name] ?? name, value);
  writeFileSync(path, graph.build().model);
  return path;
}
