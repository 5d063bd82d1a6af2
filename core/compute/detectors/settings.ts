// The settings files of detectors. Widths and counts that the weights show are taken from those.
import * as z from 'zod';
import { at } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { MAX_SETTINGS_BYTES, parseSettings, parseYaml } from '../../formats/json/settings.ts';
import { readUnicodeFile } from '../../formats/text/text-input.ts';
import type { InputSize } from '../models/detector-facts.ts';
import { levelsSchema } from '../models/preprocessor.ts';

/** DETR's attention grows with the square of the area, and needs gigabytes at this size. */
export const LONGEST_INPUT_SIDE = 4096;
export const SHORTEST_INPUT_SIDE = 32;
/** Each of a Faster R-CNN's proposals is compared with all others. */
const MOST_PROPOSALS = 2000;

const count = z.int().min(1);
const side = z.int().min(SHORTEST_INPUT_SIDE).max(LONGEST_INPUT_SIDE);
const share = z.number().min(0).max(1);
const { image_mean: perChannel, image_std: spreads } = levelsSchema.shape;
const deltaWeights = z.array(z.number().positive()).length(4);
const relu = z.literal('relu', 'only relu is supported').optional();
/** Some of timm's other ResNets have the same tensors, and differ only in how they pool. */
const backboneName = z
  .string()
  .regex(/(^|\/)(wide_|tv_)?resnet-?\d+(_2)?(\.\w+)?$/, 'only a plain ResNet, such as resnet50, is supported')
  .nullish();

const detrSchema = z.object({
  activation_function: relu,
  position_embedding_type: z.literal('sine', 'only sine is supported').default('sine'),
  encoder_layers: count.default(6),
  decoder_layers: count.default(6),
  encoder_attention_heads: count.default(8),
  decoder_attention_heads: count.default(8),
  dilation: z.boolean().default(false),
  backbone: backboneName,
  backbone_config: z
    .object({
      backbone: backboneName,
      output_stride: z.literal([16, 32]).nullish(),
      hidden_act: relu,
      downsample_in_first_stage: z.literal(false, 'only false is supported').optional(),
      downsample_in_bottleneck: z.boolean().optional(),
    })
    .nullish(),
  id2label: z.record(z.string(), z.string()).nullish(),
});

const preprocessorSchema = levelsSchema.extend({
  do_resize: z.boolean().default(true),
  size: z
    .union(
      [side, z.object({ shortest_edge: side, longest_edge: side }), z.object({ height: side, width: side })],
      'it must have shortest_edge and longest_edge, or height and width',
    )
    .optional(),
  max_size: side.nullish(),
  resample: levelsSchema.shape.resample.default(2),
  image_mean: perChannel.default([0.485, 0.456, 0.406]),
  image_std: spreads.default([0.229, 0.224, 0.225]),
});

const fasterRcnnSchema = z.object({
  model: z.object({ pixel_mean: perChannel, pixel_std: spreads, max_pool: z.boolean() }),
  input: z.object({ min_size_test: side, max_size_test: side, format: z.enum(['BGR', 'RGB']) }),
  resnets: z.object({ depth: z.literal([50, 101, 152]), num_groups: count, stride_in_1x1: z.boolean() }),
  anchor_generator: z.object({ offset: share }),
  proposal_generator: z.object({ min_size: z.number().min(0) }),
  rpn: z.object({
    pre_nms_topk_test: count,
    post_nms_topk_test: count.max(MOST_PROPOSALS),
    nms_thresh: share,
    bbox_reg_weights: deltaWeights,
  }),
  roi_heads: z.object({ num_classes: count, nms_thresh_test: z.union([share, z.array(share).min(1)]) }),
  roi_box_head: z.object({
    pooler_resolution: count.max(64),
    res5halve: z.boolean(),
    attr: z.boolean(),
    num_attrs: z.int().min(0),
    bbox_reg_weights: deltaWeights,
    cls_agnostic_bbox_reg: z.boolean(),
  }),
  min_detections: z.int().min(0),
  max_detections: count,
});

export type DetrSettings = z.output<typeof detrSchema>;
export type Preprocessor = z.output<typeof preprocessorSchema>;
export type FasterRcnnSettings = z.output<typeof fasterRcnnSchema>;

export function readDetrSettings(path: string): DetrSettings {
  return at({ path }, () => parseSettings(detrSchema, readPlainJsonFile(path)));
}

/** A `preprocessor_config.json`, or else `fallback`. What neither states is as in DETR. */
export function readPreprocessor(path: string | undefined, fallback: Partial<Preprocessor> = {}): Preprocessor {
  return at({ path }, () => parseSettings(preprocessorSchema, path ? readPlainJsonFile(path) : fallback));
}

/** Undefined if photos keep their size, or all get the same. */
export function inputSizeOf({ do_resize, size = 800, max_size }: Preprocessor): InputSize | undefined {
  if (!do_resize) return undefined;
  if (typeof size === 'number') return [size, max_size ?? 1333];
  return 'shortest_edge' in size ? [size.shortest_edge, size.longest_edge] : undefined;
}

export function readFasterRcnnSettings(path: string): FasterRcnnSettings {
  return at({ path }, () => parseSettings(fasterRcnnSchema, parseYaml(readUnicodeFile(path, MAX_SETTINGS_BYTES))));
}
