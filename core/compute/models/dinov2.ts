// DINOv2 from its own weights file, with photos prepared as its Python prepares them.
import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { at, BoxwoodError } from '../../base/errors.ts';
import { readPlainJsonFile } from '../../formats/json/json-file.ts';
import { parseSettings } from '../../formats/json/settings.ts';
import { decodePixels, type PhotoSize, type Pixels } from '../../formats/photos/pixels.ts';
import { cropPixels, resizeLikePillow } from '../../formats/photos/resize.ts';
import { openSession, type SessionSettings } from '../onnx/session.ts';
import { Weights } from '../onnx/weights.ts';
import { dinov2Graph, dinov2Schema } from './dinov2-graph.ts';
import { requireModelFile } from './model-files.ts';
import type { Network } from './network.ts';
import { filterOf, levelsSchema, normalizedPlanes, PREPROCESSOR_FILE } from './preprocessor.ts';

/** A thin strip grows to gigabytes when its short side is brought to size. */
const LARGEST_SIDE_RATIO = 200;

const side = z.int().min(1).max(2048);
const bothSides = z.object({ height: side, width: side });

const preprocessorSchema = levelsSchema
  .extend({
    do_resize: z.literal(true, 'photos must be resized').default(true),
    size: z.union(
      [bothSides, z.object({ shortest_edge: side, longest_edge: z.null().optional() })],
      'it must have shortest_edge alone, or height and width',
    ),
    do_center_crop: z.boolean().nullish(),
    crop_size: bothSides.nullish(),
  })
  .transform(({ size, do_center_crop, crop_size, ...levels }, { issues }) => {
    const least = 'width' in size ? size : { width: size.shortest_edge, height: size.shortest_edge };
    const crop = (do_center_crop === false ? undefined : crop_size) ?? ('width' in size ? size : undefined);
    if (crop && crop.width <= least.width && crop.height <= least.height) return { ...levels, size, crop };
    const message = 'it must be given, and fit within size, so that all photos get one size';
    issues.push({ code: 'custom', path: ['crop_size'], message, input: crop_size });
    return z.NEVER;
  });

type Preprocessor = z.output<typeof preprocessorSchema>;

export async function openDinov2(
  name: string,
  weights: string,
  settings: SessionSettings,
  context: Context,
): Promise<Network> {
  const read = async <Schema extends z.ZodType>(file: string, schema: Schema): Promise<z.output<Schema>> => {
    const path = await requireModelFile(name, [file], context);
    return at({ path }, () => parseSettings(schema, readPlainJsonFile(path)));
  };
  const config = await read('config.json', dinov2Schema);
  const preprocessor = await read(PREPROCESSOR_FILE, preprocessorSchema);
  const { crop } = preprocessor;
  const session = await openSession(dinov2Graph(new Weights(weights), config, crop), settings);
  return {
    prepare: async (photo) => inputOf(await decodePixels(photo as Uint8Array, { onWhite: true }), preprocessor),
    async run(prepared) {
      const length = 3 * crop.height * crop.width;
      const data = new Float32Array(prepared.length * length);
      prepared.forEach((planes, index) => data.set(planes as Float32Array, index * length));
      return session.run({ pixels: { data, dims: [prepared.length, 3, crop.height, crop.width] } });
    },
    close: () => session.close(),
  };
}

function inputOf(photo: Pixels, settings: Preprocessor): Float32Array {
  const { size, crop } = settings;
  const target = 'width' in size ? size : withShortSide(photo, size.shortest_edge);
  const corner = { left: (target.width - crop.width) >> 1, top: (target.height - crop.height) >> 1 };
  return normalizedPlanes(cropPixels(resizeLikePillow(photo, target, filterOf(settings)), corner, crop), settings);
}

function withShortSide({ width, height }: PhotoSize, length: number): PhotoSize {
  const short = Math.min(width, height);
  if (Math.max(width, height) > short * LARGEST_SIDE_RATIO) {
    const reason = `the photo is ${width} by ${height}; one side may be at most ${LARGEST_SIDE_RATIO} times the other`;
    throw new BoxwoodError('limit-exceeded', reason);
  }
  return { width: Math.trunc((length * width) / short), height: Math.trunc((length * height) / short) };
}
