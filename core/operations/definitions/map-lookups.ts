// What feeds the window's maps.
import * as z from 'zod';
import { defineLookup, imageSource, sampleSet } from '../define-lookup.ts';
import { path } from '../fields.ts';

const point = z.int().min(0);
/** As `packMask` leaves them. */
const points = z.string();
const address = {
  path,
  dataset: path.optional(),
  images: z.array(imageSource).optional(),
  textDbs: z.array(path).optional(),
  tags: z.array(z.tuple([z.string(), z.array(z.string())])).optional(),
};
const browsed = (): Promise<typeof import('../../tools/browsing/map/browsed-map.ts')> =>
  import('../../tools/browsing/map/browsed-map.ts');

export const mapLookups = [
  defineLookup('lookup map', address, async (input) => (await browsed()).mapPoints(input)),
  defineLookup('lookup map overview', address, async (input, context) => (await browsed()).mapOverview(input, context)),
  defineLookup('lookup map labels', address, async (input, context) => (await browsed()).mapLabels(input, context)),
  defineLookup('lookup map colours', { ...address, by: z.string() }, async (input, context) =>
    (await browsed()).mapColours(input, context),
  ),
  defineLookup('lookup map search', { ...address, search: z.string() }, async (input, context) =>
    (await browsed()).searchMap(input, context),
  ),
  defineLookup('lookup map samples', { path, dataset: path, ...sampleSet }, async (input, context) =>
    (await browsed()).pointsOfSet(input, context),
  ),
  defineLookup('lookup map cards', { ...address, points: z.array(point).max(1000) }, async (input, context) =>
    (await browsed()).mapCards(input, context),
  ),
  defineLookup('lookup map neighbours', { path, point }, async (input) =>
    (await browsed()).mapNeighbours(input.path, input.point),
  ),
  defineLookup(
    'lookup map selection',
    { ...address, points, where: sampleSet.where, most: point.optional() },
    async (input, context) => (await browsed()).mapSelection(input, context),
  ),
  defineLookup('lookup map ids', { path, points }, async (input) => (await browsed()).mapIds(input.path, input.points)),
] as const;
