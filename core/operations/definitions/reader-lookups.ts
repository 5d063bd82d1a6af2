// What the library's `openImageDb` and `openTextDb` ask. Each reader has an engine of its own, which holds the one DB
// open. So a reader goes on seeing the DB that it opened, even if a build replaces it.
import * as z from 'zod';
import type { ImageDb } from '../../data/images/image-db.ts';
import type { TextDb } from '../../data/text/text-db.ts';
import type { PyDict } from '../../formats/json/python-json.ts';
import { databaseMeantBy } from '../../tools/inspection/meant-database.ts';
import { defineLookup } from '../define-lookup.ts';
import { path } from '../fields.ts';
import { variantFields } from '../variant-fields.ts';

let images: ImageDb;
let texts: TextDb;

export const readerLookups = [
  defineLookup('lookup image db', { path, variant: z.strictObject(variantFields(false)) }, async (input) => {
    const { ImageDb } = await import('../../data/images/image-db.ts');
    images = new ImageDb(databaseMeantBy(input.path), input.variant);
    return { path: images.path, count: images.count };
  }),
  defineLookup('lookup image db keys', {}, async () => images.keys()),
  defineLookup('lookup image db record', { key: z.string(), arrays: z.array(z.string()).optional() }, async (input) => {
    const { valuesOf } = await import('../../formats/arrays/array-values.ts');
    const arrays = [...images.read(input.key, input.arrays)];
    return Object.fromEntries(
      arrays.map(([name, array]) => [name, { dtype: array.dtype, shape: array.shape, data: valuesOf(array) }]),
    );
  }),

  defineLookup('lookup text db', { path }, async (input) => {
    const { TextDb } = await import('../../data/text/text-db.ts');
    const { stringifyPythonJson } = await import('../../formats/json/python-json.ts');
    texts = new TextDb(databaseMeantBy(input.path));
    const meta: unknown = JSON.parse(stringifyPythonJson(new Map(Object.entries(texts.meta)) as PyDict));
    return { path: texts.path, count: texts.count, meta };
  }),
  defineLookup('lookup text db ids', {}, async () => texts.ids),
  defineLookup('lookup text db lengths', {}, async () => texts.lengths),
  defineLookup('lookup text db record', { id: z.string() }, async ({ id }) => texts.read(id)),
  defineLookup('lookup text db texts of', { imageKey: z.string() }, async ({ imageKey }) => texts.textsOf(imageKey)),
] as const;
