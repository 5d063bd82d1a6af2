import * as z from 'zod';
import type { Context } from '../../base/context.ts';
import { counted, formatBytes, formatFacts } from '../../base/wording.ts';
import { DEFAULT_DETECTOR } from '../../compute/detectors/detector.ts';
import { DETECTOR_RULES, type InputSize, describeDetector } from '../../compute/models/detector-facts.ts';
import { formatRenamed } from '../../data/images/match-ways.ts';
import type { Extracted } from '../../tools/extraction/extract.ts';
import { rankFields, slurmFields } from '../cluster-fields.ts';
import { sampleChoiceFields } from '../dataset-fields.ts';
import { datasetAmong } from '../dataset-vector-fields.ts';
import { ADVANCED, buildFields, field, flag, outputFolder, path, positiveInteger } from '../fields.ts';
import { defineOperation } from '../operation.ts';
import { prefixField, variantFields } from '../variant-fields.ts';
import { modelDeviceField } from '../vector-fields.ts';

const SHORTEST_SIDE = 32;
const LONGEST_SIDE = 4096;

function sidesOf(text: string): InputSize {
  const [, short, long] = /^(\d+), ?(\d+)$/.exec(text) ?? [];
  return [Number(short), Number(long)];
}

const inputSize = z.string().refine((text) => {
  const [short, long] = sidesOf(text);
  return SHORTEST_SIDE <= short && short <= long && long <= LONGEST_SIDE;
}, `must be a short and a long side from ${SHORTEST_SIDE} to ${LONGEST_SIDE}, such as 600,1000`);

export const extract = defineOperation({
  name: 'images extract',
  title: 'Extract regions',
  summary: 'Run a detector on photos, and keep every box in an image DB; a restart keeps what is done',
  examples: [
    'boxwood images extract photos --out img_db/photos',
    'boxwood images extract pets --where "problem IS NULL" --out img_db/pets',
    'boxwood images extract train2014 --model frcnn-vg --rule lxmert --out img_db/coco_train2014 --slurm --world 8',
  ],
  mode: 'job',
  datasetUse: 'choice',
  positionals: ['source'],
  input: z.object({
    source: field(path, 'A dataset, a folder or zip of photos, or one photo', {
      role: 'input',
      valueName: 'SOURCE',
      label: 'Photos',
      accepts: ['dataset'],
    }),
    out: outputFolder('The folder that holds the variants; the DB is its variant "all"', 'img_db/{input}'),
    model: field(
      path.default(DEFAULT_DETECTOR),
      "A DETR model on the Hugging Face hub, a DETR or Faster R-CNN's folder, or an ONNX file",
      { role: 'input-or-name', valueName: 'NAME', label: 'Detector' },
    ),
    ...sampleChoiceFields,
    rule: field(z.enum(DETECTOR_RULES).optional(), 'For Faster R-CNN: whose rule chooses the boxes', {
      defaultText: 'uniter',
      label: 'Rule for boxes',
      advanced: true,
    }),
    inputSize: field(
      inputSize.optional(),
      'Scale each photo until its short or its long side is this long, as in 600,1000',
      {
        defaultText: "the model's own",
        valueName: 'SHORT,LONG',
        advanced: true,
      },
    ),
    device: modelDeviceField,
    compress: variantFields(true).compress,
    prefix: prefixField,
    blockSize: field(positiveInteger.max(1024).optional(), 'Photos that are saved at once', {
      defaultText: '16, or 4 for Faster R-CNN',
      advanced: true,
    }),
    ...rankFields,
    blocksOnly: flag('Stop when the blocks are extracted, without writing the DB', ADVANCED),
    ...slurmFields,
    ...buildFields,
  }),
  async run(input, context: Context): Promise<Extracted> {
    const dataset = await datasetAmong([input.source], input);
    const options = { ...input, inputSize: input.inputSize === undefined ? undefined : sidesOf(input.inputSize) };
    if (!input.slurm) {
      const { extractDataset, extractPhotos } = await import('../../tools/extraction/extract.ts');
      return (dataset ? extractDataset : extractPhotos)(options, context);
    }
    // Nodes often have no network, and a wrong flag should not wait in the queue.
    await (await import('../../compute/detectors/find-detector.ts')).findDetector(options, context);
    const stages = [{ name: 'extract', input: { blocksOnly: true }, ranks: true }, { name: 'merge' }];
    const { submitOperation } = await import('../on-slurm.ts');
    return (await submitOperation(this, input, { beside: input.out, stages }, context)) as Extracted;
  },
  present: ({ path, count, dim, bytes = 0, detector, device, renamed, blocks }) =>
    path === undefined
      ? `Extracted ${counted(blocks.extracted, 'block')}; ${blocks.missing} of ${blocks.total} are left to other ranks. The run that finds them all writes the DB.`
      : formatFacts([
          ['Image DB', path],
          ['Holds', `${counted(count, 'image')}, ${dim} features a box, ${formatBytes(bytes)}`],
          ['Detector', describeDetector(detector)],
          ['Device', device],
          ['Longer keys', formatRenamed(renamed)],
        ]),
  next: ({ path, root, dataset }) =>
    path === undefined
      ? []
      : [
          { label: 'Cut a threshold variant', operation: 'images build', input: { sources: [path], out: root } },
          { label: 'Build a text DB', operation: 'text build', input: { files: dataset && [dataset], images: path } },
          { label: 'Index the regions', operation: 'index build', input: { sources: [path], pool: 'regions' } },
        ],
});
