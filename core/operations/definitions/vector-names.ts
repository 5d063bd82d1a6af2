import * as z from 'zod';
import { counted, formatFacts } from '../../base/wording.ts';
import { WAY_WORDS } from '../../data/datasets/id-ways.ts';
import { defineLookup, range } from '../define-lookup.ts';
import { common, field, outputFolder, path } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { sourceFields } from '../source-fields.ts';
import { layoutFields } from '../vector-fields.ts';

const name = defineOperation({
  name: 'vectors name',
  title: 'Name vectors',
  summary: 'Make a dataset that names each of some vectors, or of an index, from a list or a table',
  examples: [
    'boxwood vectors name features.npy files.txt --out named',
    'boxwood vectors name image.index metadata.parquet --photos photos --out named',
  ],
  mode: 'job',
  positionals: ['vectors', 'names'],
  input: z.object({
    vectors: field(path, 'Vectors in any format, or an index', { role: 'input', accepts: ['vectors', 'index'] }),
    names: field(path, 'One name for each vector: lines of text, a JSON or npy list, or a table', {
      role: 'input',
      pick: 'file',
    }),
    out: outputFolder('The dataset', 'datasets/{input}'),
    photos: field(path.optional(), 'The folder or zip with the photos that it names', {
      role: 'input',
      pick: 'folder',
      label: 'Photo folder',
    }),
    idField: sourceFields.idField,
    textField: sourceFields.textField,
    imageField: sourceFields.imageField,
    column: layoutFields.column,
    encoding: common.encoding,
    force: common.force,
  }),
  run: async (input, context) => (await import('../../tools/attachments/name-vectors.ts')).nameVectors(input, context),
  present: ({ path, count, idsAre }) =>
    formatFacts([
      ['Dataset', path],
      ['Named', `${counted(count, 'vector')}, ${WAY_WORDS[idsAre]}`],
    ]),
  next: ({ path }) => [{ label: 'List the samples', operation: 'dataset list', input: { dataset: path } }],
});

const rows = defineLookup(
  'lookup vector rows',
  { path, count: z.int().min(0), column: z.string().optional(), dataset: path.optional(), ...range },
  async (input, context) => (await import('../../tools/browsing/vector-rows.ts')).vectorRows(input, context),
);

export const vectorNameOperations = [name, rows] as const;
