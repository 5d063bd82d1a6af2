import type { z } from 'zod';
import { operationNamed, type Operation } from './operation.ts';

interface Group<Operations> {
  /** The first words of its commands. */
  words: string[];
  load(): Promise<Operations>;
}

const group = <Operations>(words: string[], load: () => Promise<Operations>): Group<Operations> => ({ words, load });

/** Every operation, in the order of the way through. A command loads only its own group, since schemas take time to build. */
const GROUPS = [
  group(['dataset'], async () => (await import('./definitions/dataset-create.ts')).datasetCreateOperations),
  group(['dataset'], async () => (await import('./definitions/dataset-scan.ts')).datasetScanOperations),
  group(['dataset'], async () => (await import('./definitions/datasets.ts')).datasetOperations),
  group(['dataset'], async () => (await import('./definitions/attachments.ts')).attachmentOperations),
  group(['dataset'], async () => (await import('./definitions/dataset-export.ts')).datasetExportOperations),
  group(['images'], async () => (await import('./definitions/images.ts')).imageOperations),
  group(['text'], async () => (await import('./definitions/text.ts')).textOperations),
  group(['buckets', 'batch', 'loader'], async () => (await import('./definitions/buckets.ts')).bucketOperations),
  group(['vectors'], async () => (await import('./definitions/vectors.ts')).vectorOperations),
  group(['vectors'], async () => (await import('./definitions/vector-names.ts')).vectorNameOperations),
  group(['index'], async () => (await import('./definitions/indexes.ts')).indexOperations),
  group(['retrieval'], async () => (await import('./definitions/retrieval.ts')).retrievalOperations),
  group(['map'], async () => (await import('./definitions/maps.ts')).mapOperations),
  group(['records'], async () => (await import('./definitions/records.ts')).recordOperations),
  group(['partition', 'neighbourhood'], async () => (await import('./definitions/partitions.ts')).partitionOperations),
  group(['inspect'], async () => (await import('./definitions/inspect.ts')).inspectOperations),
  group(['check', 'diff'], async () => (await import('./definitions/health.ts')).healthOperations),
  group(['subset', 'merge', 'split'], async () => (await import('./definitions/selection.ts')).selectionOperations),
  group(['export', 'verify', 'unpack'], async () => (await import('./definitions/packages.ts')).packageOperations),
  group(['sample', 'run'], async () => (await import('./definitions/recipes.ts')).recipeOperations(loadOperations)),
  group(['doctor'], async () => (await import('./definitions/doctor.ts')).doctorOperations),
  group([], async () => (await import('./definitions/lookups.ts')).lookupOperations(loadOperations)),
  group([], async () => (await import('./definitions/data-lookups.ts')).dataLookupOperations),
  group([], async () => (await import('./definitions/sample-lookups.ts')).sampleLookups),
  group([], async () => (await import('./definitions/search-lookups.ts')).searchLookups),
  group([], async () => (await import('./definitions/map-lookups.ts')).mapLookups),
  group([], async () => (await import('./definitions/sample-set-lookups.ts')).sampleSetLookups),
  group([], async () => (await import('./definitions/cleaning-lookups.ts')).cleaningLookups),
  group([], async () => (await import('./definitions/attached-lookups.ts')).attachedLookups),
  group([], async () => (await import('./definitions/source-lookups.ts')).sourceLookups),
  group([], async () => (await import('./definitions/form-lookups.ts')).formLookups(loadOperations)),
  group([], async () => (await import('./definitions/reader-lookups.ts')).readerLookups),
];

type AnyOperation = Awaited<ReturnType<(typeof GROUPS)[number]['load']>>[number];
export type OperationName = AnyOperation['name'];
type Named<Name extends OperationName> = Extract<AnyOperation, { name: Name }>;
export type OperationInput<Name extends OperationName> = z.input<Named<Name>['input']>;
export type OperationResult<Name extends OperationName> = Awaited<ReturnType<Named<Name>['run']>>;

/** The groups that have commands with this first word. If none has, all groups. */
export async function loadOperations(firstWord = ''): Promise<Operation[]> {
  const own = GROUPS.filter(({ words }) => words.includes(firstWord));
  const loaded = await Promise.all((own.length > 0 ? own : GROUPS).map(({ load }) => load()));
  return loaded.flat() as Operation[];
}

export async function loadOperation(name: string): Promise<Operation> {
  const likely = await loadOperations(name.split(' ')[0]);
  return likely.find((operation) => operation.name === name) ?? operationNamed(name, await loadOperations());
}
