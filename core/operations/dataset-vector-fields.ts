// For the commands that take either vectors, or a dataset that has some attached.
import * as z from 'zod';
import type { Context } from '../base/context.ts';
import { BoxwoodError } from '../base/errors.ts';
import type { Modality } from '../compute/models/embedder.ts';
import type { SourceOptions } from '../data/vectors/sources/source.ts';
import { sampleChoiceFields } from './dataset-fields.ts';
import { field, path } from './fields.ts';
import { flagOf } from './spec.ts';

const ofChoice = z.enum(['photos', 'texts']).optional();

export function ofField(help: string, notes: { advanced?: boolean } = {}): typeof ofChoice {
  return field(ofChoice, help, { label: 'Photos or texts', ...notes });
}

export function modalityIn({ of }: { of?: 'photos' | 'texts' }): Modality | undefined {
  return of && (of === 'texts' ? 'text' : 'image');
}

export const datasetVectorFields = {
  ...sampleChoiceFields,
  of: ofField('For a dataset with vectors of both: which to take'),
  vectors: field(path.optional(), 'For a dataset with several sets of vectors: which to take', {
    role: 'input',
    accepts: ['vectors', 'image-db'],
    label: 'Attached vectors',
    advanced: true,
  }),
};

export const owningDatasetField = field(
  path.optional(),
  'The dataset that it is attached to (default: the one on record)',
  {
    role: 'input',
    pick: 'folder',
    accepts: ['dataset'],
    advanced: true,
  },
);

export type DatasetVectorInput = z.output<z.ZodObject<typeof datasetVectorFields>>;

/** The first of `names` that the input has. */
export function givenFlag(input: object, names: string[]): string | undefined {
  const name = names.find((one) => ((input as Record<string, unknown>)[one] ?? false) !== false);
  return name && flagOf(name);
}

/** The dataset among `sources`, which must then be alone. Without one, the flags for datasets are refused. */
export async function datasetAmong(sources: string[], input: Partial<DatasetVectorInput>): Promise<string | undefined> {
  const { isDataset } = await import('../data/datasets/dataset-file.ts');
  const dataset = sources.find(isDataset);
  if (dataset !== undefined && sources.length > 1) {
    throw new BoxwoodError('usage', 'a dataset must be the only source', { path: dataset });
  }
  const flag = dataset === undefined && givenFlag(input, Object.keys(datasetVectorFields));
  if (flag) throw new BoxwoodError('usage', `${flag} applies only to a dataset`, { path: sources[0] });
  return dataset;
}

export function refuseForDataset(input: object, names: string[], path: string, hint?: string): void {
  const flag = givenFlag(input, names);
  if (flag) throw new BoxwoodError('usage', `${flag} does not apply to a dataset`, { path }, { hint });
}

/** Undefined unless the source is a dataset. */
export async function datasetVectorsIn(
  sources: string[],
  input: DatasetVectorInput,
  context: Context,
): Promise<{ path: string; options: SourceOptions } | undefined> {
  const dataset = await datasetAmong(sources, input);
  if (dataset === undefined) return undefined;
  refuseForDataset(input, ['ids', 'column', 'idColumn'], dataset);
  const { sampleVectorsOf } = await import('../tools/attachments/attached-vectors.ts');
  return sampleVectorsOf(dataset, { ...input, modality: modalityIn(input) }, context);
}
