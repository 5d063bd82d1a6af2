// ResNet's stem and stages, under the names that each library gives their tensors.
import type { Flow, Layers } from '../onnx/layers.ts';

/** A convolution, and its batch-norm. */
type ConvNames = [conv: string, norm: string];

export interface BlockNames {
  /** From 0 to 2. */
  conv(block: string, number: number): ConvNames;
  shortcut(block: string): ConvNames;
}

export interface Stage {
  name: string;
  names: BlockNames;
  blocks: number;
  stride: number;
  /** Whether the stride is in a block's first convolution, as in Caffe, or in its second. */
  stridesFirst: boolean;
  /** Of the first block, and of the others. */
  dilations?: [number, number];
  groups?: number;
}

/** Caffe's pool has no padding, and rounds its size up. */
export function stem(layers: Layers, pixels: Flow, [conv, norm]: ConvNames, poolsLikeCaffe: boolean): Flow {
  const { value, width } = layers.apply('Relu', layers.conv(pixels, conv, { kernel: 7, stride: 2, norm }));
  const edges = poolsLikeCaffe ? { ceil_mode: 1, pads: [0, 0, 0, 0] } : { ceil_mode: 0, pads: [1, 1, 1, 1] };
  return { value: layers.graph.op('MaxPool', [value], { kernel_shape: [3, 3], strides: [2, 2], ...edges }), width };
}

export function stage(layers: Layers, input: Flow, options: Stage): Flow {
  const { names, stridesFirst, dilations = [1, 1], groups } = options;
  let flow = input;
  for (let number = 0; number < options.blocks; number++) {
    const block = `${options.name}.${number}`;
    const [stride, dilation] = number === 0 ? [options.stride, dilations[0]] : [1, dilations[1]];
    const conv = (
      from: Flow,
      [name, norm]: ConvNames,
      rest: { kernel: number; [option: string]: number | undefined },
    ): Flow => layers.conv(from, name, { ...rest, norm });
    const shortcut = number === 0 ? conv(flow, names.shortcut(block), { kernel: 1, stride }) : flow;
    const [firstStride, secondStride] = stridesFirst ? [stride, 1] : [1, stride];
    flow = layers.apply('Relu', conv(flow, names.conv(block, 0), { kernel: 1, stride: firstStride }));
    flow = layers.apply(
      'Relu',
      conv(flow, names.conv(block, 1), { kernel: 3, stride: secondStride, dilation, groups }),
    );
    flow = conv(flow, names.conv(block, 2), { kernel: 1, width: shortcut.width });
    flow = layers.apply('Relu', layers.apply('Add', flow, shortcut));
  }
  return flow;
}
