// What all of Hugging Face's image processors do to a photo's levels, as a `preprocessor_config.json` states it.
import * as z from 'zod';
import type { Pixels } from '../../formats/photos/pixels.ts';
import { planesOfPixels, type Filter } from '../../formats/photos/resize.ts';

export const PREPROCESSOR_FILE = 'preprocessor_config.json';

/** The last three have another default in each processor. */
export const levelsSchema = z.object({
  do_rescale: z.boolean().default(true),
  rescale_factor: z
    .number()
    .positive()
    .default(1 / 255),
  do_normalize: z.boolean().default(true),
  resample: z.literal([2, 3], 'only bilinear and bicubic resizing are supported'),
  image_mean: z.array(z.number()).length(3),
  image_std: z.array(z.number().positive()).length(3),
});

export type Levels = z.output<typeof levelsSchema>;

export function filterOf({ resample }: Levels): Filter {
  return resample === 2 ? 'bilinear' : 'bicubic';
}

export function normalizedPlanes(pixels: Pixels, settings: Levels): Float32Array {
  const { fround } = Math;
  return planesOfPixels(pixels, (level, channel) => {
    const value = settings.do_rescale ? fround(level * settings.rescale_factor) : level;
    if (!settings.do_normalize) return value;
    return fround(value - fround(settings.image_mean[channel])) / fround(settings.image_std[channel]);
  });
}
