// From a text, a photo or a box in a photo to a vector, by whatever made the index's own.
import { readFileSync } from 'node:fs';
import type { Context } from '../../base/context.ts';
import { BoxwoodError } from '../../base/errors.ts';
import { sharp } from '../../formats/photos/sharp.ts';
import type { Origin } from '../vectors/same-model.ts';
import { detectQuery, readPhoto, type QueryVector } from './detect-query.ts';
import { embedQuery, type Query } from './embed-query.ts';
import { knownModel } from './models.ts';
import { boxIn } from './query-box.ts';

export async function queryVector(
  query: Query & { box?: string },
  index: Origin & { dim: number; isOfRegions: boolean },
  context: Context,
): Promise<QueryVector> {
  const { image, box, model: given } = query;
  const known = given === undefined ? index.model : knownModel(index);
  if (known?.regions) {
    if (image === undefined) {
      throw new BoxwoodError('usage', `This index is of regions from ${known.name}, which reads photos but no text`);
    }
    const found = await detectQuery({ ...query, image }, index.path, { ...known, regions: known.regions }, context);
    if (found.vector.length === index.dim) return found;
    const reason = `${given ?? known.name} gives ${found.vector.length} dimensions, but the index has ${index.dim}`;
    throw new BoxwoodError('dimension-mismatch', reason);
  }
  if (index.isOfRegions && given === undefined && !known) {
    const hint = 'Search with a stored region instead, or make the image DB with "boxwood images extract".';
    throw new BoxwoodError(
      'usage',
      'This index does not record the model or detector that made its regions',
      {},
      { hint },
    );
  }
  if (image === undefined || box === undefined) return { vector: await embedQuery(query, index, context) };

  // The photo is checked first, for errors that say more than sharp's.
  const [left, top, right, bottom] = boxIn(box, await readPhoto(image)).map((edge, side) =>
    side < 2 ? Math.floor(edge) : Math.ceil(edge),
  );
  const part = sharp(readFileSync(image), { autoOrient: true }).keepIccProfile();
  const photo = await part
    .extract({ left, top, width: right - left, height: bottom - top })
    .png()
    .toBuffer();
  return { vector: await embedQuery({ ...query, photo }, index, context), box: [left, top, right, bottom] };
}
