import * as z from 'zod';
import { counted, formatFacts, formatTable } from '../../base/wording.ts';
import { partitionFacts } from '../../tools/partitions/facts.ts';
import {
  ADVANCED,
  buildFields,
  common,
  field,
  INPUT_FOLDER,
  optionalOutput,
  outputFolder,
  path,
  positiveInteger,
} from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { variantFields } from '../variant-fields.ts';
import { columnField, nameField, neighbourDeviceField } from '../vector-fields.ts';

const partition = defineOperation({
  name: 'partition',
  title: 'Partition for distributed training',
  summary: "Split vectors, or images with their captions, into balanced parts in graphlearn-for-pytorch's layout",
  examples: [
    'boxwood partition store --parts 4 --by cluster --index index --out parts',
    'boxwood partition img_db --text captions.db --parts 8 --out parts',
  ],
  mode: 'job',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'Vectors, or an image DB', {
      role: 'input',
      valueName: 'SOURCE',
      accepts: ['vectors', 'image-db'],
    }),
    out: outputFolder('Where the parts go', 'parts'),
    parts: field(z.int().min(2, 'must be at least 2').max(4096), 'How many parts'),
    by: field(z.enum(['random', 'range', 'hash', 'cluster']).default('random'), 'How nodes are dealt out', {
      label: 'Method',
    }),
    text: field(path.optional(), "The image DB's text DB, for a graph of images and captions", {
      role: 'input',
      label: 'Text DB',
      accepts: ['text-db'],
    }),
    index: field(path.optional(), 'An index of the same vectors, for edges to nearest neighbours', {
      role: 'input',
      accepts: ['index'],
    }),
    neighbours: field(positiveInteger.max(2047).default(10), 'Edges from each node, with --index'),
    edgesBy: field(z.enum(['source', 'destination']).default('source'), 'The end whose part gets an edge', ADVANCED),
    dtype: field(z.enum(['float32', 'float16']).default('float32'), 'The type of the stored features', {
      label: 'Feature type',
      advanced: true,
    }),
    column: columnField,
    device: neighbourDeviceField,
    ...variantFields(true),
    seed: common.seed,
    ...buildFields,
  }),
  run: async (input, context) => (await import('../../tools/partitions/partition.ts')).partition(input, context),
  present: (result) => formatFacts([['Partitions', result.path], ...partitionFacts(result)]),
  next: (result) =>
    result.edgeCount > 0
      ? [{ label: 'Sample a neighbourhood', operation: 'neighbourhood', input: { partitions: result.path } }]
      : [],
});

const neighbourhood = defineOperation({
  name: 'neighbourhood',
  title: 'Sample a neighbourhood',
  summary: 'Sample around some nodes across partitions, and merge the result into one subgraph',
  examples: ['boxwood neighbourhood parts --nodes 17 42 --fanout 10 5 --out subgraph.npz'],
  mode: 'query',
  positionals: ['partitions'],
  input: z.object({
    partitions: field(path, 'A folder that "partition" or graphlearn wrote', {
      ...INPUT_FOLDER,
      accepts: ['partitions'],
    }),
    nodes: field(z.array(z.string()).default([]), 'The ids to start from', {
      defaultText: 'the first node',
      valueName: 'ID',
    }),
    nodeType: nameField('Their type, where ids repeat between types'),
    fanout: field(
      z.array(z.int().min(-1)).min(1).default([10, 5]),
      'For each hop, the most edges of each type to follow from a node; -1 is all',
    ),
    out: optionalOutput('file', 'Save the subgraph as npz'),
    seed: common.seed,
    force: common.force,
  }),
  run: async (input, context) =>
    (await import('../../tools/partitions/neighbourhood.ts')).sampleNeighbourhood(input, context),
  present({ nodes, edges }) {
    const rows = nodes.flatMap(({ type, members }) =>
      members.map(({ id, part, hop }) => ({ hop, cells: [String(hop), type, id, String(part)] })),
    );
    const edgeCount = edges.reduce((sum, { eids }) => sum + eids.length, 0);
    const table = formatTable([
      ['Hop', 'Type', 'Id', 'Part'],
      ...rows.sort((a, b) => a.hop - b.hop).map(({ cells }) => cells),
    ]);
    return `${table}\n\n${counted(rows.length, 'node')}, ${counted(edgeCount, 'edge')}`;
  },
});

export const partitionOperations = [partition, neighbourhood] as const;
