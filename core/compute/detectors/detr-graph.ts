// DETR's network, from the weights of Hugging Face's DetrForObjectDetection.
import { BoxwoodError } from '../../base/errors.ts';
import { Graph, type BuiltGraph } from '../onnx/graph.ts';
import { Layers, type Flow } from '../onnx/layers.ts';
import { ANY, type Weights } from '../onnx/weights.ts';
import { stage, stem, type BlockNames } from './resnet.ts';
import type { DetrSettings } from './settings.ts';

interface BackboneNames extends BlockNames {
  stem: [string, string];
  /** From 0 to 3. */
  stage(number: number): string;
}

const BACKBONE = 'model.backbone.conv_encoder.model';

const TIMM: BackboneNames = {
  stem: [`${BACKBONE}.conv1`, `${BACKBONE}.bn1`],
  stage: (number) => `${BACKBONE}.layer${number + 1}`,
  conv: (block, number) => [`${block}.conv${number + 1}`, `${block}.bn${number + 1}`],
  shortcut: (block) => [`${block}.downsample.0`, `${block}.downsample.1`],
};

const pairUnder = (name: string): [string, string] => [`${name}.convolution`, `${name}.normalization`];

/** Of a checkpoint that was made without timm. */
const TRANSFORMERS: BackboneNames = {
  stem: pairUnder(`${BACKBONE}.embedder.embedder`),
  stage: (number) => `${BACKBONE}.encoder.stages.${number}.layers`,
  conv: (block, number) => pairUnder(`${block}.layer.${number}`),
  shortcut: (block) => pairUnder(`${block}.shortcut`),
};

export interface DetrGraph {
  /** From `pixels` and `positions` to `map`, `probabilities` and `boxes`. */
  graph: BuiltGraph;
  tokenWidth: number;
  /** How many times the backbone halves its input. */
  halvings: number;
}

export function detrGraph(weights: Weights, settings: DetrSettings): DetrGraph {
  const layers = new Layers(weights);
  const { graph } = layers;
  const isDilated = settings.dilation || settings.backbone_config?.output_stride === 16;
  const map = backbone(layers, settings, isDilated);
  const tokens = layers.tokensOf(layers.conv(map, 'model.input_projection', { kernel: 1 }));
  const { width } = tokens;
  if ([4, settings.encoder_attention_heads, settings.decoder_attention_heads].some((parts) => width % parts !== 0)) {
    const reason = `the model is ${width} wide, which does not divide into its attention heads and four quarters`;
    throw new BoxwoodError('shape-mismatch', reason, { path: weights.path });
  }
  const states = transformer(layers, tokens, settings);

  graph.output('map', map.value);
  const logits = layers.linear(states, 'class_labels_classifier');
  graph.output('probabilities', layers.apply('Softmax', logits).value);
  let boxes = states;
  for (const number of [0, 1]) boxes = layers.apply('Relu', layers.linear(boxes, `bbox_predictor.layers.${number}`));
  graph.output('boxes', layers.apply('Sigmoid', layers.linear(boxes, 'bbox_predictor.layers.2', 4)).value);
  weights.requireAllRead('DETR with this config.json');
  return { graph: graph.build(), tokenWidth: width, halvings: isDilated ? 4 : 5 };
}

function backbone(layers: Layers, settings: DetrSettings, isDilated: boolean): Flow {
  const names = layers.weights.has(`${TRANSFORMERS.stem[0]}.weight`) ? TRANSFORMERS : TIMM;
  const pixels = { value: layers.graph.input('pixels', [1, 3, 'height', 'width']), width: 3 };
  let flow = stem(layers, pixels, names.stem, false);
  for (let number = 0; number < 4; number++) {
    const [name, dilates] = [names.stage(number), isDilated && number === 3];
    flow = stage(layers, flow, {
      name,
      names,
      blocks: layers.weights.count(name),
      stride: number === 0 || dilates ? 1 : 2,
      stridesFirst: settings.backbone_config?.downsample_in_bottleneck === true,
      dilations: dilates ? [1, 2] : undefined,
    });
  }
  return flow;
}

function transformer(layers: Layers, tokens: Flow, settings: DetrSettings): Flow {
  const { graph, weights } = layers;
  const { width } = tokens;
  const add = (first: Flow, second: Flow): Flow => layers.apply('Add', first, second);
  const attend = (name: string, heads: number, state: Flow, query: Flow, key: Flow, value: Flow): Flow => {
    const names = { query: `${name}.q_proj`, key: `${name}.k_proj`, value: `${name}.v_proj`, out: `${name}.out_proj` };
    return layers.layerNorm(add(state, layers.attention({ query, key, value }, names, heads)), `${name}_layer_norm`);
  };
  const attendSelf = (layer: string, heads: number, state: Flow, positions: Flow): Flow => {
    const placed = add(state, positions);
    return attend(`${layer}.self_attn`, heads, state, placed, placed, state);
  };
  const feedForward = (layer: string, state: Flow): Flow => {
    const hidden = layers.apply('Relu', layers.linear(state, `${layer}.fc1`));
    return layers.layerNorm(add(state, layers.linear(hidden, `${layer}.fc2`, width)), `${layer}.final_layer_norm`);
  };

  const positions = { value: graph.input('positions', [1, 'tokens', width]), width };
  let memory = tokens;
  for (let number = 0; number < settings.encoder_layers; number++) {
    const layer = `model.encoder.layers.${number}`;
    memory = feedForward(layer, attendSelf(layer, settings.encoder_attention_heads, memory, positions));
  }

  const { values, shape } = weights.read('model.query_position_embeddings.weight', [ANY, width]);
  const queries = { value: graph.constant({ values, shape: [1, ...shape] }), width };
  const [keys, heads] = [add(memory, positions), settings.decoder_attention_heads];
  let state = { value: graph.constant({ values: new Float32Array(values.length), shape: [1, ...shape] }), width };
  for (let number = 0; number < settings.decoder_layers; number++) {
    const layer = `model.decoder.layers.${number}`;
    state = attendSelf(layer, heads, state, queries);
    state = feedForward(layer, attend(`${layer}.encoder_attn`, heads, state, add(state, queries), keys, memory));
  }
  return layers.layerNorm(state, 'model.decoder.layernorm');
}

/** From `shares` of the cells of a `map` to `features`. */
export function poolingGraph(): BuiltGraph {
  const graph = new Graph();
  const inputs = [graph.input('shares', ['boxes', 'cells']), graph.input('map', ['channels', 'cells'])];
  graph.output('features', graph.op('Gemm', inputs, { transB: 1 }));
  return graph.build();
}
