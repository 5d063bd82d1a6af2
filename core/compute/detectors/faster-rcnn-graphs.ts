// The bottom-up Faster R-CNN's network, from the weights of the port that Hugging Face's LXMERT demo uses.
import type { BuiltGraph } from '../onnx/graph.ts';
import { Layers } from '../onnx/layers.ts';
import { ANY, type Weights } from '../onnx/weights.ts';
import { stage, stem, type BlockNames } from './resnet.ts';
import type { FasterRcnnSettings } from './settings.ts';

/** Of the backbone's map, in pixels of the input. */
export const CELL_SIZE = 16;

/** Of res2 to res4, by depth. */
const BLOCKS = { 50: [3, 4, 6], 101: [3, 4, 23], 152: [3, 8, 36] };
const RES5_BLOCKS = 3;

const withNorm = (name: string): [string, string] => [name, `${name}.norm`];
const NAMES: BlockNames = {
  conv: (block, number) => withNorm(`${block}.conv${number + 1}`),
  shortcut: (block) => withNorm(`${block}.shortcut`),
};

/** Three graphs, since boxes are chosen between them. */
export interface FasterRcnnGraphs {
  /** From `pixels` to `map`, and each anchor's `logits` and `deltas`. */
  backbone: BuiltGraph;
  /** From `map` and `boxes` to `features`. */
  regions: BuiltGraph;
  /** From `features` to `probabilities`, `deltas` and perhaps `attributes`. */
  heads: BuiltGraph;
  /** The corners of one cell's anchors. They are stored, and need not be those that the settings would give. */
  anchors: Float32Array;
}

export function fasterRcnnGraphs(weights: Weights, settings: FasterRcnnSettings): FasterRcnnGraphs {
  const { resnets, roi_box_head: head } = settings;
  const design = { names: NAMES, stridesFirst: resnets.stride_in_1x1, groups: resnets.num_groups };
  const anchors = weights.read('proposal_generator.anchor_generator.cell_anchors.0', [ANY, 4]);
  const [anchorCount] = anchors.shape;

  const first = new Layers(weights);
  const pixels = { value: first.graph.input('pixels', [1, 3, 'height', 'width']), width: 3 };
  let map = stem(first, pixels, withNorm('backbone.stem.conv1'), settings.model.max_pool);
  for (const [number, blocks] of BLOCKS[resnets.depth].entries()) {
    map = stage(first, map, { ...design, name: `backbone.res${number + 2}`, blocks, stride: number === 0 ? 1 : 2 });
  }
  first.graph.output('map', map.value);
  const hidden = first.apply('Relu', first.conv(map, 'proposal_generator.rpn_head.conv', { kernel: 3 }));
  for (const [output, name, width] of [
    ['logits', 'objectness_logits', anchorCount],
    ['deltas', 'anchor_deltas', 4 * anchorCount],
  ] as const) {
    const values = first.conv(hidden, `proposal_generator.rpn_head.${name}`, { kernel: 1, width });
    first.graph.output(output, first.tokensOf(values).value);
  }

  const second = new Layers(weights);
  const inputs = [second.graph.input('map', [1, map.width, 'rows', 'columns']), second.graph.input('boxes', ['n', 5])];
  const pooled = second.graph.op('MaxRoiPool', inputs, {
    pooled_shape: [head.pooler_resolution, head.pooler_resolution],
    spatial_scale: { float: 1 / CELL_SIZE },
  });
  const { value, width } = stage(
    second,
    { value: pooled, width: map.width },
    {
      ...design,
      name: 'roi_heads.res5',
      blocks: RES5_BLOCKS,
      stride: head.res5halve ? 2 : 1,
      dilations: head.res5halve ? [1, 1] : [2, 2],
    },
  );
  second.graph.output('features', second.graph.op('Flatten', [second.graph.op('GlobalAveragePool', [value])]));

  const heads = headsGraph(weights, settings, width);
  weights.requireAllRead('a Faster R-CNN with this config.yaml');
  return { backbone: first.graph.build(), regions: second.graph.build(), heads, anchors: anchors.values };
}

function headsGraph(weights: Weights, settings: FasterRcnnSettings, width: number): BuiltGraph {
  const [layers, head, classes] = [new Layers(weights), settings.roi_box_head, settings.roi_heads.num_classes];
  const { graph } = layers;
  const named = (name: string): string => `roi_heads.box_predictor.${name}`;
  const features = { value: graph.input('features', ['n', width]), width };
  const logits = layers.linear(features, named('cls_score'), classes + 1);
  graph.output('probabilities', layers.apply('Softmax', logits).value);
  graph.output(
    'deltas',
    layers.linear(features, named('bbox_pred'), head.cls_agnostic_bbox_reg ? 4 : 4 * classes).value,
  );
  if (head.attr) {
    const table = weights.read(named('cls_embedding.weight'), [classes + 1, ANY]);
    const likeliest = graph.op('ArgMax', [logits.value], { axis: 1, keepdims: 0 });
    const parts = [features.value, graph.op('Gather', [graph.constant(table), likeliest])];
    const joined = { value: graph.op('Concat', parts, { axis: 1 }), width: width + table.shape[1] };
    const hidden = layers.apply('Relu', layers.linear(joined, named('fc_attr')));
    const { value } = layers.linear(hidden, named('attr_score'), head.num_attrs + 1);
    const withoutNone = graph.op('Slice', [value, graph.integers(0), graph.integers(-1), graph.integers(1)]);
    graph.output('attributes', graph.op('Softmax', [withoutNone]));
  }
  return graph.build();
}
