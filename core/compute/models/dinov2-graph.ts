// DINOv2's network, from the weights that Hugging Face's transformers saves.
import * as z from 'zod';
import { BoxwoodError } from '../../base/errors.ts';
import type { PhotoSize } from '../../formats/photos/pixels.ts';
import { pillowShares } from '../../formats/photos/resize.ts';
import type { BuiltGraph, Value } from '../onnx/graph.ts';
import { Layers, type Flow } from '../onnx/layers.ts';
import { ANY, type Weight, type Weights } from '../onnx/weights.ts';

const count = z.int().min(1);

export const dinov2Schema = z
  .object({
    model_type: z.enum(['dinov2', 'dinov2_with_registers']),
    hidden_size: count.default(768),
    num_hidden_layers: count.default(12),
    num_attention_heads: count.default(12),
    patch_size: count.optional(),
    layer_norm_eps: z.number().positive().default(1e-6),
    hidden_act: z.literal('gelu', 'only gelu is supported').default('gelu'),
    use_swiglu_ffn: z.boolean().default(false),
    num_register_tokens: z.int().min(0).default(4),
  })
  .refine(({ hidden_size, num_attention_heads }) => hidden_size % num_attention_heads === 0, {
    path: ['num_attention_heads'],
    error: 'it must divide hidden_size',
  });

export type Dinov2Settings = z.output<typeof dinov2Schema>;

/** From `pixels` [photos, 3, height, width] to `states` [photos, tokens, width]. The class token is the first. */
export function dinov2Graph(weights: Weights, settings: Dinov2Settings, size: PhotoSize): BuiltGraph {
  const layers = new Layers(weights);
  const { graph } = layers;
  const { hidden_size: width, layer_norm_eps: epsilon } = settings;
  // A model with a classifier keeps the rest under its type's name.
  const root = weights.has(`${settings.model_type}.embeddings.cls_token`) ? `${settings.model_type}.` : '';
  const addScaled = (tokens: Flow, change: Flow, name: string): Flow => {
    const scales = { value: graph.constant(weights.read(`${name}.lambda1`, [width])), width };
    return layers.apply('Add', tokens, layers.apply('Mul', change, scales));
  };

  let tokens = embeddings(layers, `${root}embeddings`, settings, size);
  for (let number = 0; number < settings.num_hidden_layers; number++) {
    const layer = `${root}encoder.layer.${number}`;
    const [query, key, value] = ['query', 'key', 'value'].map((part) => `${layer}.attention.attention.${part}`);
    const names = { query, key, value, out: `${layer}.attention.output.dense` };
    const seen = layers.layerNorm(tokens, `${layer}.norm1`, epsilon);
    const attended = layers.attention({ query: seen, key: seen, value: seen }, names, settings.num_attention_heads);
    tokens = addScaled(tokens, attended, `${layer}.layer_scale1`);
    const feedForward = settings.use_swiglu_ffn ? gatedFeedForward : plainFeedForward;
    const fed = feedForward(layers, layers.layerNorm(tokens, `${layer}.norm2`, epsilon), `${layer}.mlp`);
    tokens = addScaled(tokens, fed, `${layer}.layer_scale2`);
  }
  graph.output('states', layers.layerNorm(tokens, `${root}layernorm`, epsilon).value);
  weights.requireAllRead('DINOv2', /mask_token$|^classifier\./);
  return graph.build();
}

function embeddings(layers: Layers, name: string, settings: Dinov2Settings, size: PhotoSize): Flow {
  const { graph, weights } = layers;
  const { hidden_size: width, patch_size: stated } = settings;
  const projection = `${name}.patch_embeddings.projection`;
  const [, , patch] = weights.shapeOf(`${projection}.weight`, [width, 3, stated, stated]);
  const grid = { width: Math.floor(size.width / patch), height: Math.floor(size.height / patch) };
  const place = { path: weights.path, field: `${name}.position_embeddings` };
  const positions = weights.read(place.field, [1, ANY, width]).values;
  const side = Math.sqrt(positions.length / width - 1);
  if (!(side >= 1 && Number.isInteger(side))) throw new BoxwoodError('shape-mismatch', 'they form no square', place);
  if (grid.width * grid.height === 0) throw new BoxwoodError('bad-value', 'its input is smaller than one patch');

  const pixels = { value: graph.input('pixels', ['photos', 3, size.height, size.width]), width: 3 };
  const patches = layers.tokensOf(layers.conv(pixels, projection, { kernel: patch, stride: patch, padding: 0, width }));
  const hasRegisters = settings.model_type === 'dinov2_with_registers';
  const placed = resizePositions(positions.subarray(width), side, grid, hasRegisters ? antialiased : cubicLikeTorch);
  const first = weights.read(`${name}.cls_token`, [1, 1, width]);
  const leading: Weight[] = [{ ...first, values: first.values.map((value, index) => value + positions[index]) }];
  if (hasRegisters) leading.push(weights.read(`${name}.register_tokens`, [1, settings.num_register_tokens, width]));

  const photos = graph.op('Shape', [pixels.value], { end: 1 });
  const eachPhoto = graph.op('Concat', [photos, graph.integers(1, 1)], { axis: 0 });
  const repeated = (tokens: Weight): Value => graph.op('Expand', [graph.constant(tokens), eachPhoto]);
  const parts = [...leading.map(repeated), graph.op('Add', [patches.value, graph.constant(placed)])];
  return { value: graph.op('Concat', parts, { axis: 1 }), width };
}

function plainFeedForward(layers: Layers, input: Flow, name: string): Flow {
  const { graph } = layers;
  const { value, width } = layers.linear(input, `${name}.fc1`);
  // onnxruntime knows these steps for GELU, and makes them one.
  const error = graph.op('Erf', [graph.op('Div', [value, graph.scalar(Math.SQRT2)])]);
  const doubled = graph.op('Mul', [value, graph.op('Add', [error, graph.scalar(1)])]);
  return layers.linear({ value: graph.op('Mul', [doubled, graph.scalar(0.5)]), width }, `${name}.fc2`, input.width);
}

function gatedFeedForward(layers: Layers, input: Flow, name: string): Flow {
  const { graph } = layers;
  const [, width] = layers.weights.shapeOf(`${name}.weights_out.weight`, [input.width, ANY]);
  const both = layers.linear(input, `${name}.weights_in`, 2 * width);
  const [gate, passed] = [0, width].map((start) => ({
    value: graph.op('Slice', [both.value, graph.integers(start), graph.integers(start + width), graph.integers(2)]),
    width,
  }));
  const gated = layers.apply('Mul', layers.apply('Mul', gate, layers.apply('Sigmoid', gate)), passed);
  return layers.linear(gated, `${name}.weights_out`, input.width);
}

/** For each output place, its source places with their shares. */
type Interpolation = (from: number, to: number) => [place: number, share: number][][];

/** torch's cubic is not Pillow's: it is sharper, and repeats the edge. */
const cubicLikeTorch: Interpolation = (from, to) =>
  Array.from({ length: to }, (_, index) => {
    const centre = ((index + 0.5) * from) / to - 0.5;
    return [-1, 0, 1, 2].map((step) => {
      const place = Math.floor(centre) + step;
      const x = Math.abs(place - centre);
      const share = x <= 1 ? (1.25 * x - 2.25) * x * x + 1 : -0.75 * (((x - 5) * x + 8) * x - 4);
      return [Math.min(from - 1, Math.max(0, place)), share];
    });
  });

const antialiased: Interpolation = (from, to) =>
  pillowShares(from, to, 'bicubic').map(({ first, shares }) => shares.map((share, tap) => [first + tap, share]));

/** They were learnt for a square of `side` patches. */
function resizePositions(learnt: Float32Array, side: number, grid: PhotoSize, interpolate: Interpolation): Weight {
  const width = learnt.length / side ** 2;
  const [rows, columns] = [interpolate(side, grid.height), interpolate(side, grid.width)];
  const values = new Float32Array(rows.length * columns.length * width);
  for (let token = 0; token < rows.length * columns.length; token++) {
    for (const [row, rowShare] of rows[Math.floor(token / columns.length)]) {
      for (const [column, columnShare] of columns[token % columns.length]) {
        const [from, share] = [(row * side + column) * width, rowShare * columnShare];
        for (let index = 0; index < width; index++) values[token * width + index] += share * learnt[from + index];
      }
    }
  }
  return { values, shape: [1, rows.length * columns.length, width] };
}
