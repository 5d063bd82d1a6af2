// The layers that models share, from their PyTorch weights. Each checks its tensors against the width of its input.
import { Graph, type Value } from './graph.ts';
import { ANY, type Weight, type Weights } from './weights.ts';

const BATCH_NORM_EPSILON = 1e-5;

/** A value with its number of channels: the second axis of a feature map, and the last of tokens. */
export interface Flow {
  value: Value;
  width: number;
}

export interface ConvOptions {
  kernel: number;
  /** Taken from the weights if absent. */
  width?: number;
  stride?: number;
  dilation?: number;
  groups?: number;
  /** Keeps the size at stride 1 if absent. */
  padding?: number;
  /** The batch-norm that follows. Without one, the convolution has a bias. */
  norm?: string;
}

export interface AttentionNames {
  query: string;
  key: string;
  value: string;
  out: string;
}

export class Layers {
  readonly graph = new Graph();
  readonly weights: Weights;

  constructor(weights: Weights) {
    this.weights = weights;
  }

  /** An operator that keeps the width, such as `Relu` or `Add`. */
  apply(type: string, first: Flow, ...others: Flow[]): Flow {
    return { value: this.graph.op(type, [first.value, ...others.map(({ value }) => value)]), width: first.width };
  }

  conv(input: Flow, name: string, options: ConvOptions): Flow {
    const { kernel, stride = 1, dilation = 1, groups = 1, padding = (dilation * (kernel - 1)) / 2, norm } = options;
    const filters = this.weights.read(`${name}.weight`, [options.width, input.width / groups, kernel, kernel]);
    const [width] = filters.shape;
    const parts = norm ? this.#foldBatchNorm(norm, filters) : [filters, this.weights.read(`${name}.bias`, [width])];
    const value = this.graph.op('Conv', [input.value, ...parts.map((part) => this.graph.constant(part))], {
      strides: [stride, stride],
      dilations: [dilation, dilation],
      pads: [padding, padding, padding, padding],
      group: groups,
    });
    return { value, width };
  }

  /** Filters and a bias that do the batch-norm's work. Only plain convolutions get onnxruntime's blocked layout. */
  #foldBatchNorm(name: string, { values: unscaled, shape }: Weight): [Weight, Weight] {
    const [values, [width]] = [unscaled.slice(), shape];
    const [gains, shifts, means, variances] = ['weight', 'bias', 'running_mean', 'running_var'].map(
      (part) => this.weights.read(`${name}.${part}`, [width]).values,
    );
    const length = values.length / width;
    const bias = shifts.map((shift, filter) => {
      const scale = gains[filter] / Math.sqrt(variances[filter] + BATCH_NORM_EPSILON);
      for (let index = filter * length; index < (filter + 1) * length; index++) values[index] *= scale;
      return shift - means[filter] * scale;
    });
    return [
      { values, shape },
      { values: bias, shape: [width] },
    ];
  }

  linear(input: Flow, name: string, width: number | undefined = ANY): Flow {
    const { graph, weights } = this;
    const matrix = weights.read(`${name}.weight`, [width, input.width]);
    const bias = weights.read(`${name}.bias`, [matrix.shape[0]]);
    const product = graph.op('MatMul', [input.value, graph.op('Transpose', [graph.constant(matrix)])]);
    return { value: graph.op('Add', [product, graph.constant(bias)]), width: matrix.shape[0] };
  }

  layerNorm({ value, width }: Flow, name: string, epsilon = 1e-5): Flow {
    const parts = ['weight', 'bias'].map((part) => this.graph.constant(this.weights.read(`${name}.${part}`, [width])));
    return { value: this.graph.op('LayerNormalization', [value, ...parts], { epsilon: { float: epsilon } }), width };
  }

  /** Each input is [batch, tokens, width]. */
  attention(inputs: Record<'query' | 'key' | 'value', Flow>, names: AttentionNames, heads: number): Flow {
    const { graph } = this;
    const { width } = inputs.query;
    const byHead = (part: keyof typeof inputs, perm: number[]): Value => {
      const { value } = this.linear(inputs[part], names[part], width);
      return graph.op('Transpose', [graph.op('Reshape', [value, graph.integers(0, 0, heads, -1)])], { perm });
    };
    const queries = graph.op('Mul', [byHead('query', [0, 2, 1, 3]), graph.scalar((width / heads) ** -0.5)]);
    const shares = graph.op('Softmax', [graph.op('MatMul', [queries, byHead('key', [0, 2, 3, 1])])]);
    const mixed = graph.op('MatMul', [shares, byHead('value', [0, 2, 1, 3])]);
    const joined = graph.op('Transpose', [mixed], { perm: [0, 2, 1, 3] });
    return this.linear({ value: graph.op('Reshape', [joined, graph.integers(0, 0, width)]), width }, names.out, width);
  }

  /** From [batch, width, rows, columns] to [batch, rows × columns, width]. */
  tokensOf({ value, width }: Flow): Flow {
    const flat = this.graph.op('Reshape', [value, this.graph.integers(0, width, -1)]);
    return { value: this.graph.op('Transpose', [flat], { perm: [0, 2, 1] }), width };
  }
}
